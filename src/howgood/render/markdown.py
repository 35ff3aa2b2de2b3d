"""A report as Markdown that fits a pull-request comment."""

import re
from collections.abc import Iterator, Sequence

from howgood.records import Result
from howgood.render.room import Room, clipped, first_sections, within
from howgood.render.sections.base import Section, assumptions, level_text
from howgood.render.sections.columns import columns_used
from howgood.render.sections.of_result import sections

LIMIT = 65_000
"""GitHub refuses a comment of more than 65,536 characters."""

_FOLD = "<details>\n<summary>Every figure and check</summary>"
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
# GitHub finds mentions, references and emoji after it has read the backslashes.
_FOUND_LATER = re.compile(r"@(?=\w)|#(?=\d)|:(?=[a-z+-][\w+-]*:)")


def _inline(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", text.translate(_ENTITIES))
    return _FOUND_LATER.sub(r"\g<0>&#8203;", escaped)


def _paragraph(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\", _inline(text.strip()))


def _table(section: Section) -> str:
    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_inline, cells))} |"

    sides = [":--" if i < section.text_columns else "--:" for i in range(len(section.header))]
    return "\n".join([row(section.header), f"|{'|'.join(sides)}|", *map(row, section.rows)])


def _blocks(section: Section) -> Iterator[str]:
    if section.title:
        yield f"### {_inline(section.title)}"
    if section.title and not section.rows:
        yield "\n".join(f"- {_paragraph(line)}" for line in section.lines)
    else:
        yield from map(_paragraph, section.lines)
    if section.rows:
        yield _table(section)
    yield from map(_paragraph, section.footnotes)


def as_markdown(result: Result) -> str:
    """What the terminal prints, then what `--all` adds, folded away."""
    brief = list(sections(result, everything=False))
    rest = [section for section in sections(result, everything=True) if section not in brief]

    def write(room: Room) -> str:
        def blocks(found: list[Section]) -> list[str]:
            return [block for section in first_sections(found, room) for block in _blocks(section)]

        parts = [
            f"## {_inline(level_text(result))}",
            _paragraph(clipped(result.verdict.text, room.sentence)),
            *blocks(brief),
            *([_FOLD, *blocks(rest), "</details>"] if rest else []),
            *filter(None, [_paragraph(clipped(columns_used(result.source), 5_000))]),
            _paragraph(f"{assumptions(result)} Made by howgood {result.version}."),
        ]
        return "\n\n".join(parts) + "\n"

    return within(LIMIT, write)
