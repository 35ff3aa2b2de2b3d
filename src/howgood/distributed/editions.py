"""Workers run this process's functions by name, so they must have the very same code."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from howgood.errors import InputError
from howgood.version import VERSION


@cache
def own_edition() -> str:
    """The version, with a digest of the source, since two clones may differ under one number."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        digest.update((package / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{VERSION} (source {digest.hexdigest()[:8]})"


def check_editions(client: Any) -> None:
    def edition() -> str | None:
        # Sent as code, so that it runs where howgood is older or absent.
        from importlib import import_module

        try:
            version = str(import_module("howgood").__version__)
        except ImportError:
            return None
        try:
            found = str(import_module("howgood.distributed.editions").own_edition())
        except ImportError:
            return version
        return found if found.startswith(version) else version

    found = {f"The worker at {address}": each for address, each in client.run(edition).items()}
    require_edition(own_edition(), found | {"The scheduler": client.run_on_scheduler(edition)})


def require_edition(wanted: str, found: Mapping[str, str | None]) -> None:
    for who, edition in found.items():
        if edition != wanted:
            has = "cannot import howgood" if edition is None else f"has howgood {edition}"
            raise InputError(
                f"{who} {has}, but the calling process has version {wanted}.",
                fix="Install the same version on the scheduler and every worker, and restart them.",
            )
