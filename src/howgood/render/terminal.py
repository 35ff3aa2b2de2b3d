"""A report on a terminal. Colour only repeats what the words say."""

import io
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console, JustifyMethod, RenderableType
from rich.table import Column, Table
from rich.text import Text

from howgood.records import Document
from howgood.render.sections.base import Section, assumptions
from howgood.render.sections.columns import columns_used
from howgood.render.sections.headings import headings
from howgood.render.sections.of_result import sections
from howgood.wording import isolated, printable

_COLOURS = {"good": "green", "doubt": "yellow", "bad": "red", "plain": ""}
_ROOM_FOR_TEXT = 14


def _text(content: str, style: str = "") -> Text:
    return Text(printable(content), style=style)


def _bullets(lines: Sequence[str]) -> Table:
    bullets = Table.grid(Column(), Column(overflow="fold"), padding=(0, 1))
    for line in lines:
        bullets.add_row("-", _text(line))
    return bullets


def _widths(section: Section, width: int) -> list[int | None]:
    """In a table that is too wide, the headings and labels wrap before any figure does."""
    columns = [[*map(printable, each)] for each in zip(section.header, *section.rows, strict=True)]
    whole = [max(map(cell_len, cells)) for cells in columns]
    least = [max(map(cell_len, [*title.split(), *cells])) for title, *cells in columns]
    texts, room = section.text_columns, width - 2 * (len(columns) - 1)
    spare = room - sum(least[texts:]) - sum(min(x, _ROOM_FOR_TEXT) for x in whole[:texts])
    if sum(whole) <= room or spare < 0:
        return [None] * len(columns)
    return [None if i < texts else each for i, each in enumerate(least)]


def _table(section: Section, width: int) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for i, (title, own) in enumerate(zip(section.header, _widths(section, width), strict=True)):
        side: JustifyMethod = "left" if i < section.text_columns else "right"
        table.add_column(_text(title), justify=side, overflow="fold", width=own)
    for i, row in enumerate(section.rows):
        table.add_row(*map(_text, row), style="bold" * (i in section.marked))
    return table


def _parts(result: Document, everything: bool, width: int) -> Iterator[RenderableType]:
    for heading in headings(result, everything):
        yield _text(heading.title, f"bold {_COLOURS[heading.tone]}")
        yield _bullets(heading.bullets) if heading.bullets else _text(heading.text)
        yield Text()
    for section in sections(result, everything):
        if section.title:
            yield _text(section.title, "bold yellow" if section.warning else "bold")
        if section.title and not section.rows:
            yield _bullets(section.lines)
        else:
            yield from map(_text, section.lines)
        if section.rows:
            yield _table(section, width)
        yield from (_text(note, "dim") for note in section.footnotes)
        yield Text()
    yield _text(assumptions(result), "dim")
    if columns := columns_used(result.source):
        yield _text(columns, "dim")


def as_text(result: Document, *, everything: bool, width: int, colour: bool = False) -> str:
    console = Console(
        file=io.StringIO(),
        width=width,
        color_system="standard" if colour else None,
        force_terminal=colour,
        force_jupyter=False,
        legacy_windows=False,
    )
    with console.capture() as captured:
        for part in _parts(result, everything, width):
            console.print(part)
    # After the layout, so that no fence is parted from its end by a line break.
    return "".join(isolated(line.rstrip()) + "\n" for line in captured.get().splitlines())
