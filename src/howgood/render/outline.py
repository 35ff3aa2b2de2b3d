"""A result as a document without charts: what the terminal prints, then what `--all` adds."""

from collections.abc import Callable
from typing import NamedTuple

from howgood.records import Document
from howgood.render.room import Room, clipped, first_lines, first_sections, within
from howgood.render.sections.base import Section, assumptions
from howgood.render.sections.columns import columns_used
from howgood.render.sections.headings import Heading, headings, unmerged, unmet
from howgood.render.sections.of_result import sections


class Outline(NamedTuple):
    headings: list[Heading]
    brief: list[Section]
    rest: list[Section]
    closing: list[str]
    fold: str = "Every figure and check"


def fitted_headings(result: Document, room: Room) -> list[Heading]:
    return [
        each._replace(
            title=clipped(each.title, room.sentence),
            text=clipped(each.text, room.sentence),
            bullets=first_lines(each.bullets, room),
        )
        for each in headings(result)
    ]


def outlined(result: Document, limit: int, write: Callable[[Outline], str]) -> str:
    """The fullest document that takes fewer than `limit` bytes."""
    brief = list(sections(result, everything=False))
    rest = [section for section in sections(result, everything=True) if section not in brief]
    if unmet(result) and (lines := unmerged(result)):  # these are a heading, and no section
        rest.insert(0, Section("Each model's requirements", lines))
    closing = [
        *filter(None, [clipped(columns_used(result.source), 5_000)]),
        f"{assumptions(result)} Made by howgood {result.version}.",
    ]

    def at(room: Room) -> str:
        shown, folded = first_sections(brief, room), first_sections(rest, room)
        return write(Outline(fitted_headings(result, room), shown, folded, closing))

    return within(limit, at)
