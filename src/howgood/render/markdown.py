"""A report as Markdown that fits a pull-request comment."""

import re
from collections.abc import Iterator, Sequence

from howgood.records import Document
from howgood.render.outline import Outline, outlined
from howgood.render.sections.base import Section
from howgood.wording import isolated

LIMIT = 65_000
"""GitHub refuses a comment of more than 65,536 characters."""

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
# GitHub finds mentions, references and emoji after it has read the backslashes.
_FOUND_LATER = re.compile(r"@(?=\w)|#(?=\d)|:(?=[a-z+-][\w+-]*:)")


def _inline(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", isolated(text).translate(_ENTITIES))
    return _FOUND_LATER.sub(r"\g<0>&#8203;", escaped)


def _paragraph(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\", _inline(text.strip()))


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {_paragraph(line)}" for line in lines)


def _table(section: Section) -> str:
    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_inline, cells))} |"

    sides = [":--" if i < section.text_columns else "--:" for i in range(len(section.header))]
    return "\n".join([row(section.header), f"|{'|'.join(sides)}|", *map(row, section.rows)])


def _blocks(section: Section) -> Iterator[str]:
    if section.title:
        yield f"### {_inline(section.title)}"
    if section.title and not section.rows:
        yield _bullets(section.lines)
    else:
        yield from map(_paragraph, section.lines)
    if section.rows:
        yield _table(section)
    yield from map(_paragraph, section.footnotes)


def _written(outline: Outline) -> str:
    def blocks(found: list[Section]) -> list[str]:
        return [block for section in found for block in _blocks(section)]

    parts = []
    for heading in outline.headings:
        parts += [
            f"## {_inline(heading.title)}",
            _bullets(heading.bullets) or _paragraph(heading.text),
        ]
    parts += blocks(outline.brief)
    if outline.rest:
        parts += [
            f"<details>\n<summary>{outline.fold}</summary>",
            *blocks(outline.rest),
            "</details>",
        ]
    return "\n\n".join([*parts, *map(_paragraph, outline.closing)]) + "\n"


def as_markdown(result: Document) -> str:
    """What the terminal prints, then what `--all` adds, folded away."""
    return outlined(result, LIMIT, _written)
