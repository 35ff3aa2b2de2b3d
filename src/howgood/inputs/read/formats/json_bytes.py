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
        data, breaks = self.data, self.data == _FEED
        ends = np.flatnonzero(breaks | (data == _RETURN) if b"\r" in self.block else breaks)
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
        quotes = self.data == _QUOTE
        if b"\\" not in self.block:
            return np.flatnonzero(quotes)
        # Each backslash in a run before a quote undoes the one after it.
        doubtful = np.flatnonzero(quotes[1:] & (self.data[:-1] == _BACKSLASH)) + 1
        for back in range(2, _LONGEST_RUN):
            quotes[doubtful] ^= True
            doubtful = doubtful[self.data.take(doubtful - back) == _BACKSLASH]
            if not len(doubtful):
                return np.flatnonzero(quotes)
        return JsonBytes(self.block.replace(b"\\\\", b"  "))._quotes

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
        keys = self._keys(path[0])
        keys = keys[self._depths[keys] == 1]
        for depth, name in enumerate(path[1:], 2):
            inner, outer = self._keys(name), np.flatnonzero(self._depths < depth)
            inner = inner[self._depths[inner] == depth]
            keys = inner[np.isin(outer[np.searchsorted(outer, inner) - 1], keys)]
        return keys

    @cached_property
    def _depths(self) -> Array:
        """How many objects enclose each string."""
        braces = np.flatnonzero((self.data == _OPEN) | (self.data == _CLOSE))
        passed = np.searchsorted(self._quotes, braces)
        steps = np.where(self.data.take(braces) == _OPEN, 1, -1) * (passed % 2 == 0)
        depths: Array = np.cumsum(np.bincount(passed // 2, steps, len(self._lengths) + 1)[:-1])
        return depths

    def _stands_at(self, text: bytes, starts: Array) -> Array:
        """Compare up to eight bytes at a time. The text must fit after each start."""
        size = min(8, 1 << len(text).bit_length() - 1)
        words = np.ndarray(max(len(self.data) - size + 1, 0), f"<u{size}", self.block, strides=(1,))
        same = np.ones(len(starts), bool)
        for at in {*range(0, len(text) - size, size), len(text) - size}:
            same &= words[at:][starts] == int.from_bytes(text[at : at + size], "little")
        return same
