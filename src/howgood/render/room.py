"""Keep a document under its size limit, and say what had to be left out."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from howgood.render.sections.base import Section
from howgood.wording import plural, printable

_START_OF_A_WORD = re.compile(r"(?<=[\s_:/])(?=\S)|(?<=[.-])(?=[^\W\d])")


@dataclass(frozen=True)
class Room:
    """The most that a document shows of each thing that can grow."""

    rows: int = 100
    tables: int = 40
    bars: int = 50
    classes: int = 50
    columns: int = 8
    label: int = 120
    sentence: int = 2000

    def halved(self) -> "Room":
        return Room(
            rows=max(self.rows // 2, 3),
            tables=max(self.tables // 2, 3),
            bars=max(self.bars // 2, 3),
            classes=max(self.classes * 2 // 3, 4),
            columns=max(self.columns // 2, 1),
            label=max(self.label * 2 // 3, 24),
            sentence=max(self.sentence * 2 // 3, 400),
        )


def within(limit: int, write: Callable[[Room], str]) -> str:
    """The fullest document that takes fewer than `limit` bytes."""
    room = Room()
    while len((document := write(room)).encode()) >= limit and room != room.halved():
        room = room.halved()
    return document


def clipped(text: str, most: int) -> str:
    """The middle goes, because long names often differ only in how they end."""
    text = printable(text)
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def clipped_apart(labels: Collection[str], most: int) -> dict[str, str]:
    """Long labels lose the words that all start or end with, then as much as keeps them apart."""
    labels = kept = list(dict.fromkeys(labels))
    longest = max(map(len, labels), default=0)
    if longest > most and len(kept) > 1:
        words = [_START_OF_A_WORD.split(label) for label in labels]
        spare = min(map(len, words)) - 1
        start = _shared(words, spare)
        end = _shared([each[::-1] for each in words], spare - start)
        middles = ("".join(each[start : len(each) - end]) for each in words)
        kept = ["…" * bool(start) + middle + "…" * bool(end) for middle in middles]
    while len({*(short := [clipped(x, most) for x in kept])}) < len(kept) and most < longest:
        most += 6
    return dict(zip(labels, short, strict=True))


def _shared(lists: list[list[str]], most: int) -> int:
    return next((i for i in range(most) if len({each[i] for each in lists}) > 1), most)


def left_out(count: int, noun: str) -> list[str]:
    return [f"Not shown: {plural(count, 'more ' + noun)}. The JSON report has all."] * (count > 0)


def first_lines(lines: Sequence[str], room: Room) -> list[str]:
    kept = [clipped(line, room.sentence) for line in lines[: room.rows]]
    return kept + left_out(len(lines) - room.rows, "line")


def _trimmed(section: Section, room: Room) -> Section:
    def short(cells: Sequence[str]) -> list[str]:
        return [clipped(cell, room.label) for cell in cells]

    more = left_out(len(section.rows) - room.rows, "row")
    return replace(
        section,
        title=clipped(section.title, room.label),
        lines=first_lines(section.lines, room),
        header=short(section.header),
        rows=[short(row) for row in section.rows[: room.rows]],
        footnotes=[*first_lines(section.footnotes, room), *more],
    )


def first_sections(found: Sequence[Section], room: Room) -> list[Section]:
    kept = [_trimmed(section, room) for section in found[: room.tables]]
    return kept + [Section(lines=[line]) for line in left_out(len(found) - room.tables, "section")]
