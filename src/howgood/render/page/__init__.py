"""A report as one HTML page that needs nothing else."""

from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from howgood.records import Result
from howgood.render.charts.shapes import Boxes, Dots, Graph, Line, Matrix, Ranges
from howgood.render.page import svg
from howgood.render.page.contents import contents_of
from howgood.render.room import Room, clipped, within
from howgood.render.sections.base import level_text

LIMIT = 400_000
"""Bytes. Longer lists are shortened until the page fits."""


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
    for name, file in {"style": "page.css", "script": "explorer.js"}.items():
        environment.globals[name] = Markup((files(__name__) / file).read_text(encoding="utf-8"))
    return environment


def as_page(result: Result, *, framed: bool = False) -> str:
    template = _environment().get_template("page.html")

    def write(room: Room) -> str:
        return template.render(
            page=contents_of(result, room),
            framed=framed,
            label=partial(clipped, most=room.label),
            prose=partial(clipped, most=room.sentence),
            short=partial(clipped, most=min(room.label, 40)),
        )

    return within(LIMIT, write) + "\n"


def for_notebook(result: Result) -> str:
    """The page in a sandboxed frame, so that no style, id or script crosses either way."""
    template = _environment().get_template("notebook.html")
    return template.render(level=level_text(result), document=as_page(result, framed=True))
