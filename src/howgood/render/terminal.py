"""A report on a terminal. Colour only repeats what the words say."""

import io
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from howgood.records import Result
from howgood.render.sections.base import Section, assumptions, level_text
from howgood.render.sections.columns import columns_used
from howgood.render.sections.of_result import sections
from howgood.wording import printable

_COLOURS = {
    "beats_baseline": "green",
    "inconclusive": "yellow",
    "no_better": "red",
    "untrustworthy": "red",
}


def _text(content: str, style: str = "") -> Text:
    return Text(printable(content), style=style)


def _table(section: Section) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for i, title in enumerate(section.header):
        is_text = i < section.text_columns
        table.add_column(_text(title), justify="left" if is_text else "right", overflow="fold")
    for row in section.rows:
        table.add_row(*map(_text, row))
    return table


def _parts(result: Result, everything: bool) -> Iterator[RenderableType]:
    yield _text(level_text(result), f"bold {_COLOURS[result.verdict.level]}")
    yield _text(result.verdict.text)
    for section in sections(result, everything):
        yield Text()
        if section.title:
            yield _text(section.title, "bold yellow" if section.warning else "bold")
        if section.title and not section.rows:
            bullets = Table.grid(Column(), Column(overflow="fold"), padding=(0, 1))
            for line in section.lines:
                bullets.add_row("-", _text(line))
            yield bullets
        else:
            yield from map(_text, section.lines)
        if section.rows:
            yield _table(section)
        yield from (_text(note, "dim") for note in section.footnotes)
    yield Text()
    yield _text(assumptions(result), "dim")
    if columns := columns_used(result.source):
        yield _text(columns, "dim")


def as_text(result: Result, *, everything: bool, width: int, colour: bool = False) -> str:
    console = Console(
        file=io.StringIO(),
        width=width,
        color_system="standard" if colour else None,
        force_terminal=colour,
        force_jupyter=False,
        legacy_windows=False,
    )
    with console.capture() as captured:
        for part in _parts(result, everything):
            console.print(part)
    return "".join(line.rstrip() + "\n" for line in captured.get().splitlines())
