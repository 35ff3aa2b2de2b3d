"""Open a file's bytes, whether it is compressed, piped or in another encoding than UTF-8."""

import bz2
import codecs
import gzip
import lzma
import os
import shutil
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from howgood.errors import InputError, suggest
from howgood.inputs.limits import MAX_ROW_BYTES
from howgood.inputs.read import memory
from howgood.paths import located
from howgood.wording import printable, quoted

BLOCK_BYTES = 4 << 20
_HEAD_BYTES = 1 << 20
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x04\x22\x4d\x18": "lz4",
    b"PK\x03\x04": "zip",
    **{b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)},
}
# With more to choose from, chardet mistakes short Western files for other encodings.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# A few control characters in a label would make a short file count as binary.
_CONTROLS = bytes(32 if 0 < byte < 32 and byte not in b"\t\n\r" else byte for byte in range(256))
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


class File:
    """A file that can be read more than once. A pipe is first copied to a temporary file."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.shown = "standard input" if name == "-" else quoted(name, 200)
        self.path = located(name)
        self.bytes_read = 0
        self.guessed_western = False
        """Its encoding was not named, and is taken for Windows-1252 for want of a better."""
        with self.guarded():
            if name == "-" or not self.path.is_file():
                self._copy_pipe()
            self.size = self.path.stat().st_size
            with self.path.open("rb") as stream:
                start = stream.read(16)
        kinds = (kind for magic, kind in _COMPRESSIONS.items() if start.startswith(magic))
        self.compression = next(kinds, None)

    def _copy_pipe(self) -> None:
        is_stdin = self.name == "-"
        if is_stdin and (sys.stdin is None or sys.stdin.isatty()):
            raise InputError("Nothing is piped to standard input.", fix="Name a file instead of -.")
        with ExitStack() as stack:
            pipe = sys.stdin.buffer if is_stdin else stack.enter_context(self.path.open("rb"))
            handle, path = tempfile.mkstemp(prefix="howgood-")
            weakref.finalize(self, os.remove, path)
            shutil.copyfileobj(pipe, stack.enter_context(open(handle, "wb")))
        self.path = Path(path)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn the failures of reading into errors that name this file."""
        try:
            yield
        except (FileNotFoundError, NotADirectoryError):
            folder = self.path.parent
            beside = os.listdir(folder) if os.access(folder, os.R_OK) and folder.is_dir() else []
            raise InputError(
                f"There is no file {self.shown}.",
                fix=f"{suggest(self.path.name, beside)}Check the path.",
            ) from None
        except PermissionError:
            raise InputError(f"{self.shown} may not be read.", "Check its permissions.") from None
        except _DAMAGE as error:
            raise self.damaged(error) from None

    def damaged(self, error: Exception) -> InputError:
        reason = printable(str(error).strip()[:200].rstrip("."))
        return InputError(
            f"{self.shown} cannot be read, and may be damaged or cut off: {reason}.",
            fix="Save or copy it again.",
        )

    @contextmanager
    def opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The unpacked bytes, and the file that they come from."""
        with self.guarded(), self.path.open("rb") as raw, ExitStack() as stack:
            stream: Any = raw
            if self.compression == "zip":
                stream = self._only_member(stack.enter_context(zipfile.ZipFile(raw)))
            elif self.compression in ("zstd", "lz4"):
                stream = pa.CompressedInputStream(raw, self.compression)
            elif self.compression:
                openers: dict[str, Any] = {"gzip": gzip.open, "bz2": bz2.open, "xz": lzma.open}
                stream = openers[self.compression](raw)
            yield stack.enter_context(stream), raw

    def _only_member(self, archive: zipfile.ZipFile) -> IO[bytes]:
        members = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(members) != 1:
            raise InputError(
                f"{self.shown} is an archive of {len(members)} files, and not an xlsx workbook.",
                fix="Unpack it, or save the table as CSV or xlsx.",
            )
        try:
            return archive.open(members[0])
        except (RuntimeError, NotImplementedError) as error:
            raise self.damaged(error) from None

    def head(self) -> bytes:
        with self.opened() as (stream, _):
            return stream.read(_HEAD_BYTES)

    def whole(self, growth: int) -> bytes:
        """All the unpacked bytes, unless `growth` times as many would not fit in memory."""
        pieces: list[bytes] = []
        size = 0 if self.compression else self.size
        with self.opened() as (stream, _):
            while (room := memory.fits(size * growth)) and (piece := stream.read(BLOCK_BYTES)):
                pieces.append(piece)
                size = max(size, len(pieces) * BLOCK_BYTES)
        if not room:
            raise InputError(
                f"{self.shown} must be read in one piece, and is too large for the free memory.",
                fix="Save it as JSON Lines, CSV or Parquet that is not in an archive.",
            )
        return b"".join(pieces)

    def find_encoding(self, head: bytes, given: str | None) -> str:
        """The encoding's name in Python. ASCII counts as UTF-8, which later rows may need."""
        if given is None:
            import chardet

            guess = chardet.detect(head.translate(_CONTROLS), include_encodings=_ENCODINGS)
            if (given := guess["encoding"]) is None:
                raise InputError(
                    f"{self.shown} is not text, Parquet, Arrow or an xlsx workbook.",
                    fix="Save the table as one of those. If it is text, name its --encoding.",
                )
            self.guessed_western = codecs.lookup(given).name == "cp1252"
        try:
            "".encode(given)
            name = codecs.lookup(given).name
        except (LookupError, ValueError):
            raise InputError(
                f"There is no encoding {quoted(given)}.",
                fix="Pass one such as --encoding utf-8 or --encoding cp1252.",
            ) from None
        return "utf-8" if name in ("ascii", "utf-8-sig") else name

    def blocks(self, encoding: str, size: int | None = None) -> Iterator[bytes]:
        """The text as UTF-8, in blocks of whole lines. Bytes that do not decode stay invalid."""
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
        rest, first = b"", True
        with self.opened() as (stream, raw):
            while True:
                wanted = size or BLOCK_BYTES
                data = stream.read(_to_line_end(raw, wanted) if stream is raw else wanted)
                self.bytes_read, ended = raw.tell(), not data
                if encoding != "utf-8":
                    try:
                        data = decoder.decode(data, ended).encode(errors="surrogateescape")
                    except UnicodeError as error:
                        raise InputError(
                            f"{self.shown} is cut off or is not {encoding} text: {error}.",
                            fix="Save it again, or name the right --encoding.",
                        ) from None
                if first:
                    data, first = data.removeprefix(codecs.BOM_UTF8), False
                if ended:
                    break
                # A final CR may be half of a CRLF.
                end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
                if len(rest) + (data.find(b"\n") if end else len(data)) > MAX_ROW_BYTES:
                    raise self.too_long()
                if end:
                    yield rest + data[:end]
                    rest = data[end:]
                else:
                    rest += data
        if rest := rest + data:
            yield rest if rest.endswith((b"\n", b"\r")) else rest + b"\n"

    def too_long(self) -> InputError:
        return InputError(
            f"{self.shown} has a line longer than {MAX_ROW_BYTES >> 20} MB, which is the limit.",
            fix="Check that it is a table with one row on each line.",
        )

    def estimate_lines(self, encoding: str) -> int:
        """Scale the lines of the first blocks by the share of the file that they took."""
        lines = 0
        for index, block in enumerate(self.blocks(encoding, _HEAD_BYTES)):
            lines += count_lines(block)
            # Unpacking reads ahead, which distorts the share until enough of the file is read.
            enough = self.bytes_read >= _HEAD_BYTES
            if index >= 3 and (enough or not memory.fits(lines * memory.LEAST_ROW_BYTES)):
                return round(lines * self.size / max(self.bytes_read, 1))
        return lines


def _to_line_end(raw: IO[bytes], size: int) -> int:
    """Stretch a read to the end of its last line, so that the block need not be copied."""
    start = raw.tell()
    raw.seek(start + size)
    size += len(raw.readline(1 << 16))
    raw.seek(start)
    return size


def count_lines(block: bytes) -> int:
    lines = block.count(b"\n")
    return lines + block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else lines


def encoding_note(encoding: str) -> list[str]:
    known = "UTF-16" if encoding.startswith("utf-16") else encoding.replace("cp125", "Windows-125")
    return [] if encoding == "utf-8" else [f"as {known} text"]
