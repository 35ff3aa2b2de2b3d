"""The column, and the file, behind each role."""

from pathlib import PureWindowsPath

from howgood.records import Source
from howgood.wording import listed, quoted


def short_names(source: Source) -> dict[str, str]:
    """Without their folders, which mean nothing to a reader, unless those tell the files apart."""
    names = {file: PureWindowsPath(file).name or file for file in source.files}
    return names if len({*names.values()}) == len(names) else {file: file for file in names}


def homes(source: Source) -> dict[str, str]:
    """For each role, the files that hold its column, in words. Empty for a table in memory."""
    names = short_names(source)

    def in_words(files: tuple[str, ...]) -> str:
        shown = ["standard input" if f == "-" else quoted(names.get(f, f), 200) for f in files]
        return listed(shown, 3)

    everywhere, own = in_words(source.files), source.column_files
    return {role: in_words(own[role]) if role in own else everywhere for role in source.columns}


def columns_used(source: Source) -> str:
    """Always shown, since a figure on the wrong column looks like any other."""
    by_home: dict[str, list[str]] = {}
    for role, home in homes(source).items():
        name = source.columns[role]
        # A model that is named after its column need not be named twice.
        said = f"{role.removesuffix(f' ({name})')} {quoted(name, 200)}"
        by_home.setdefault(home, []).append(said)
    return " ".join(
        f"{f'From {home}' if home else 'Columns'}: {listed(_sides_first(roles), 20)}."
        for home, roles in by_home.items()
    )


def _sides_first(roles: list[str]) -> list[str]:
    """A long run of class scores or quantiles is what gets cut short."""
    return sorted(roles, key=lambda x: x.startswith(("score ", "quantile ")) and len(roles) > 20)
