"""Find in the bytes of JSON Lines what pyarrow does not tell: lines, and numbers as written."""

import json
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.inputs.arrow import strings_in, to_arrow
from howgood.inputs.columns.nested import Path
from howgood.inputs.read.formats.json_values import IN_STRICT_JSON

_QUOTE, _BACKSLASH, _OPEN, _CLOSE, _FEED, _RETURN = b'"\\{}\n\r'
_LONGEST_RUN = 16
_STRETCH = 1 << 19


class JsonBytes:
    """Whole lines of JSON. What is found here holds only if pyarrow finds them valid."""

    def __init__(self, block: bytes) -> None:
        self.block, self.data = block, np.frombuffer(block, np.uint8)

    def count_objects(self) -> int:
        """At least as many as there are, at any depth."""
        return int(np.count_nonzero(self.data == _OPEN))

    def count_records(self) -> int | None:
        """The lines that are not blank, if braces enclose each.

        No object can then span lines: inside one, an opening brace never follows a closing one.
        """
        data, ends = self.data, self._where(_FEED, _RETURN if b"\r" in self.block else None)
        starts = np.concatenate([[0], ends[:-1] + 1])
        enclosed = (data.take(starts) == _OPEN) & (data.take(ends - 1) == _CLOSE)
        others = ~enclosed & (ends > starts)
        count = int(np.count_nonzero(enclosed))
        for start, end in zip(starts[others].tolist(), ends[others].tolist(), strict=True):
            if line := self.block[start:end].strip():
                if line[0] != _OPEN or line[-1] != _CLOSE:
                    return None
                count += 1
        return count

    def made_finite(self) -> Array | None:
        """A copy with 0 for each NaN and Infinity, or None if there is none."""
        copy = self.data.copy()
        for word in map(str.encode, IN_STRICT_JSON):
            at = np.flatnonzero(copy[: -len(word)] == word[0])
            at = at[self._stands_at(word, at)]
            at = at[np.searchsorted(self._quotes, at) % 2 == 0]
            # The spaces keep what stands next to the word from joining it, as in -NaN.
            copy[at[:, None] + np.arange(len(word))] = list(b"0".center(len(word)))
        return None if np.array_equal(copy, self.data) else copy

    def written(self, path: Path, *, key_recurs: bool) -> pa.Array:
        """The text of a field's values, which must hold no string and no object.

        Such a value is all that stands between its key and the next quote, punctuation apart.
        A key that is written in an unusual way is passed over, so count what this returns.
        """
        keys = self._along(path) if key_recurs else self._keys(path[-1])
        bounds = np.empty(2 * len(keys) + 1, np.int32)
        bounds[:-1:2] = self._quotes.take(2 * keys + 1) + len(b'":')
        bounds[1::2] = self._quotes.take(2 * keys + 2, mode="clip")
        ends_block = len(keys) and 2 * keys[-1] + 2 == len(self._quotes)
        bounds[-2 if ends_block else -1 :] = len(self.data)
        spans = strings_in(self.block, bounds).take(to_arrow(np.arange(0, 2 * len(keys), 2)))
        return pc.ascii_trim(spans, " \t\r\n,{}")

    @cached_property
    def _quotes(self) -> Array:
        """Where strings open and close, in turn."""
        quotes = self._where(_QUOTE)
        if b"\\" not in self.block:
            return quotes
        doubtful = np.flatnonzero(self.data.take(quotes - 1) == _BACKSLASH)
        if not len(doubtful):
            return quotes
        real = np.ones(len(quotes), bool)
        # Each backslash in a run before a quote undoes the one after it.
        for back in range(2, _LONGEST_RUN):
            real[doubtful] ^= True
            doubtful = doubtful[self.data.take(quotes.take(doubtful) - back) == _BACKSLASH]
            if not len(doubtful):
                return quotes.compress(real)
        return JsonBytes(self.block.replace(b"\\\\", b"  "))._quotes

    def _where(self, byte: int, other: int | None = None) -> Array:
        """The places of one byte or two, found a stretch at a time to stay in the core's cache."""
        found = []
        for start in range(0, len(self.data), _STRETCH):
            some = self.data[start : start + _STRETCH]
            hits = some == byte if other is None else (some == byte) | (some == other)
            found.append(np.flatnonzero(hits) + start)
        return np.concatenate(found)

    def _keys(self, name: str) -> Array:
        """The places, among all strings, of the keys with this name."""
        opens, found = self._quotes[::2], []
        for text in {json.dumps(name, ensure_ascii=way).encode() for way in (True, False)}:
            places = np.flatnonzero(self._lengths == len(text))
            found.append(places[self._stands_at(text + b":", opens[places])])
        return found[0] if len(found) == 1 else np.sort(np.concatenate(found))

    @cached_property
    def _lengths(self) -> Array:
        lengths: Array = self._quotes[1::2] - self._quotes[::2] + 1
        return lengths

    def _along(self, path: Path) -> Array:
        """The keys that end this path, and not their namesakes in other objects."""
        passed, depths = self._braces
        keys: Array = np.empty(0, np.intp)
        for depth, name in enumerate(path, 1):
            inner = self._keys(name)
            inner = inner[depths[np.searchsorted(passed, inner, "right") - 1] == depth]
            if depth > 1:
                # An object's own key is the string before its opening brace.
                firsts = passed[(depths == depth) & (np.diff(depths, prepend=0) > 0)]
                owners = firsts[np.searchsorted(firsts, inner, "right") - 1] - 1
                inner = inner[np.isin(owners, keys, kind="table")]
            keys = inner
        return keys

    @cached_property
    def _braces(self) -> tuple[Array, Array]:
        """For each brace outside a string, the strings before it and the depth after it."""
        braces = self._where(_OPEN, _CLOSE)
        quotes = np.searchsorted(self._quotes, braces)
        outside = np.flatnonzero(quotes & 1 == 0)
        opens = self.data.take(braces.take(outside)) == _OPEN
        return quotes.take(outside) >> 1, np.cumsum(2 * opens - 1)

    def _stands_at(self, text: bytes, starts: Array) -> Array:
        """Compare up to eight bytes at a time. The text must fit after each start."""
        size = min(8, 1 << len(text).bit_length() - 1)
        words = np.ndarray(max(len(self.data) - size + 1, 0), f"<u{size}", self.block, strides=(1,))
        same = np.ones(len(starts), bool)
        for at in {*range(0, len(text) - size, size), len(text) - size}:
            same &= words[at:][starts] == int.from_bytes(text[at : at + size], "little")
        return same
