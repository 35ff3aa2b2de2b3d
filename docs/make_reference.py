"""Write reference.md, options.md and report.schema.json from the program's own definitions."""

import inspect
import json
from pathlib import Path

import howgood
from howgood.api.descriptions import OPTIONS
from howgood.records.storage import json_schema
from howgood.render.explain import LETTERS, topics
from howgood.wording import option

FUNCTIONS = ("evaluate", "compare", "split", "validate", "apply", "scorer")
SWITCHES = {"all": ("evaluate", "compare", "validate", "apply"), "json": FUNCTIONS[:5]}
ABOUT_OPTIONS = """\
# Options

`howgood COMMAND --help` and `help(howgood.evaluate)` give the same descriptions.
`docs/make_reference.py` writes this page.

A Python keyword is the option's name with underscores: `--cost-fp` is `cost_fp`. None means not
given, and an unknown keyword raises `howgood.InputError`. `scorer` and `progress` are for Python
only; `--all` and `--json` are for the command line only.

| Type | Takes |
|-|-|
| `Table` | A path, a list of paths, or a [table in memory](inputs.md#formats) |
| `Column` | A column's name, or its values as a list, array or Series |
| `Label` | A class, as it appears in the truth |
| `Number` | A number, or text such as `"80%"` |
| `OneOrMore[...]` | One, or a list of them. On the command line, repeat the option |"""


def reference():
    lines = [
        "# Metrics, checks and problems",
        "",
        "`howgood explain NAME` prints any entry. `docs/make_reference.py` writes this page.",
        "",
        LETTERS,
    ]
    for kind in ("metric", "check", "problem"):
        lines += ["", f"## {kind.capitalize()}s"]
        for topic in (each for each in topics() if each.kind == kind):
            lines += ["", f"### `{topic.name}`", "", topic.question, ""]
            lines += [f"- **{label}:** {text}" for label, text in topic.parts.items()]
    return "\n".join(lines) + "\n"


def _types(key):
    """The functions to which this entry applies, each with the type that it takes."""
    only, _, name = key.rpartition(".")
    keys = {each for texts in OPTIONS.values() for each in texts}
    found = {}
    for function in FUNCTIONS:
        if function == only or (not only and f"{function}.{name}" not in keys):
            if parameter := inspect.signature(getattr(howgood, function)).parameters.get(name):
                found[function] = parameter.annotation.removesuffix(" | None")
            elif function in SWITCHES.get(name, ()):
                found[function] = "bool"
    return found


def _row(key, text):
    name, types = key.rpartition(".")[2], _types(key)
    shown = name if name in ("data", "metric", "progress") else option(name)
    (kind,) = set(types.values())
    cells = f"`{shown}`", ", ".join(types), f"`{kind}`", text
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def options():
    lines = [ABOUT_OPTIONS]
    for group, texts in OPTIONS.items():
        lines += ["", f"## {group}", "", "| Option | In | Type | Meaning |", "|-|-|-|-|"]
        lines += [_row(key, text) for key, text in texts.items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for page in (reference, options):
        Path(__file__).with_name(f"{page.__name__}.md").write_text(page(), encoding="utf-8")
    schema = json.dumps(json_schema(), indent=1) + "\n"
    Path(__file__).with_name("report.schema.json").write_text(schema, encoding="utf-8")
