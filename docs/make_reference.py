"""Write reference.md from the definitions of the metrics, checks and problems."""

from pathlib import Path

from howgood.render.explain import LETTERS, topics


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


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
