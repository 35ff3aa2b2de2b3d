"""Write to a draft, which takes the output's place only once it is complete."""

import os
import secrets
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NoReturn

from howgood.errors import InputError
from howgood.outputs.destinations import widest_mode
from howgood.paths import PathLike, located
from howgood.wording import quoted

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(SystemExit):
    """The process was told to stop."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Let a signal that would kill the process run its clean-up first. Others' handlers stay."""

    def stop(number: int, frame: Any) -> NoReturn:
        raise Terminated(128 + number)

    on_main = threading.current_thread() is threading.main_thread()
    taken = [each for each in _SIGNALS if on_main and signal.getsignal(each) is signal.SIG_DFL]
    with ExitStack() as stack:
        for each in taken:
            stack.callback(signal.signal, each, signal.SIG_DFL)
            signal.signal(each, stop)
        yield


@contextmanager
def whole_file(path: PathLike, rows_from: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a draft's path. The draft takes the place of `path` only if the block succeeds.

    A file that holds `rows_from` some inputs is no more open to others than they are.
    """
    target = located(path)
    try:
        is_stream = target.exists() and (not target.is_file() or target.parent.match("/dev"))
        drafted = _streamed(target) if is_stream else _replacing(target, widest_mode(rows_from))
        with unwinding_on_signals(), drafted as draft:
            yield draft
    except OSError as error:
        raise InputError(
            f"Could not write {quoted(os.fspath(path), 200)}: {error.strerror or error}.",
            fix="Check that the folder exists, may be written to and has space.",
        ) from error


@contextmanager
def _replacing(path: Path, widest: int) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(4)}-{target.name}")
    kept = target.stat().st_mode & widest if target.exists() else None
    try:
        draft.touch(widest & (0o666 if kept is None else 0o600), exist_ok=False)
        yield draft
        if kept is not None:
            draft.chmod(kept)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _streamed(target: Path) -> Iterator[Path]:
    """A pipe or a device is written to, since replacing it would cut off its reader."""
    with tempfile.TemporaryDirectory(prefix="howgood-") as folder:
        draft = Path(folder, target.name)
        yield draft
        with draft.open("rb") as done, target.open("ab") as stream:
            shutil.copyfileobj(done, stream)
