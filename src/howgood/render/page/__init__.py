"""A report as one HTML page that needs nothing else."""

from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from howgood.records import Document
from howgood.render.charts.shapes import Boxes, Dots, Graph, Line, Matrix, Ranges
from howgood.render.outline import outlined
from howgood.render.page import svg
from howgood.render.page.contents import contents_of
from howgood.render.room import Room, clipped, within
from howgood.wording import FENCES, isolated

LIMIT = 400_000
"""Bytes. Longer lists are shortened until the page fits."""
_INLINED = {"style": ["page.css"], "script": ["numbers.js", "explorer.js"]}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    for kind in (Boxes, Dots, Graph, Line, Matrix, Ranges):
        environment.tests[kind.__name__] = lambda value, kind=kind: isinstance(value, kind)
    environment.globals["svg"] = svg
    for name, parts in _INLINED.items():
        texts = ((files(__name__) / part).read_text(encoding="utf-8") for part in parts)
        environment.globals[name] = Markup("".join(texts))
    return environment


def _as_text(text: str, most: int) -> Markup:
    """Users' text for the body of the page, shortened and with its direction kept to itself."""
    opening, closing = FENCES
    fenced = escape(isolated(clipped(text, most)))
    return fenced.replace(opening, Markup("<bdi>")).replace(closing, Markup("</bdi>"))


def as_page(result: Document, *, framed: bool = False) -> str:
    template = _environment().get_template("page.html")

    def write(room: Room) -> str:
        return template.render(
            page=contents_of(result, room),
            framed=framed,
            bare=partial(clipped, most=room.label),
            label=partial(_as_text, most=room.label),
            prose=partial(_as_text, most=room.sentence),
            short=partial(_as_text, most=min(room.label, 40)),
        )

    return within(LIMIT, write) + "\n"


def for_notebook(result: Document) -> str:
    """The page in a sandboxed frame, so that no style, id or script crosses either way.

    Beside it, and hidden while it is there, stands the report without charts.
    """
    plain, notebook = map(_environment().get_template, ("plain.html", "notebook.html"))
    prose = partial(_as_text, most=LIMIT)
    text = outlined(result, LIMIT // 4, lambda outline: plain.render(outline=outline, prose=prose))
    return notebook.render(plain=Markup(text), document=as_page(result, framed=True))
