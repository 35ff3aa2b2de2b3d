"""Saved JSON, its schema, Markdown and the size limits."""

import html
import json
import re
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from render.samples import (
    KINDS,
    MARKED_UP,
    MARKUP,
    amounts,
    classes,
    models,
    page_of,
    sample,
    scored,
)

import howgood
from howgood.records.storage import json_schema
from howgood.render.markdown import as_markdown

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/report.schema.json").read_text("utf-8"))
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OUR_TAGS = {"h2", "h3", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
OUR_TAGS |= {"details", "summary"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_saved_json_gives_the_identical_documents(tmp_path, kind):
    sample(kind).save(tmp_path / "saved.json")
    loaded = howgood.load(tmp_path / "saved.json")
    assert loaded.to_html() == page_of(kind)
    assert loaded.to_markdown() == sample(kind).to_markdown()


def test_the_published_schema_is_current():
    current = json.loads(json.dumps(json_schema()))
    assert current == SCHEMA, "docs/make_reference.py rewrites it"


@pytest.mark.parametrize(
    "kind",
    [
        "costs",
        "ties",
        "infinite",
        "multiclass",
        "regression",
        "comparison",
        "validated",
        "list",
        "scorecard",
        "watched",
    ],
)
def test_real_reports_meet_the_schema(kind):
    validator, saved = jsonschema.Draft202012Validator(SCHEMA), sample(kind).to_dict()
    validator.validate(saved)
    assert not validator.is_valid(saved | {"task": "clustering"})


@pytest.mark.parametrize("kind", MARKED_UP)
def test_markup_in_labels_stays_text_in_markdown(kind):
    rendered = MARKDOWN.render(sample(kind).to_markdown())
    assert set(re.findall(r"<(\w+)", rendered)) <= OUR_TAGS
    cells = " ".join(map(html.unescape, re.findall(r"<td[^>]*>(.*?)</td>", rendered)))
    assert [label for label in MARKUP if label not in cells] == []


@pytest.mark.parametrize(
    "text",
    ["# a", "1. a", "- a", "+ a", "> a", "---", "~~a~~", "    a", "![a](b)", "a\\*b", "__a__"],
)
def test_a_note_stays_one_plain_paragraph(text):
    rendered = MARKDOWN.render(as_markdown(replace(sample("labels"), notes=(text,))))
    assert f"<p>{text.strip()}</p>" in html.unescape(rendered)


def test_markdown_mentions_nobody_and_links_nothing():
    note = "@team #12 :smile: https://example.org www.example.org $5 to $6"
    written = as_markdown(replace(sample("labels"), notes=(note,)))
    assert not re.search(r"@team|#12|:smile:|https://|www\.example|(?<!\\)\$", written)
    assert note in MARKDOWN.render(written).replace("\u200b", "")


def test_no_misses_leaves_every_row_out():
    data = amounts() | {"id": [f"person-{i}" for i in range(300)]}
    listed, unlisted = howgood.evaluate(**data), howgood.evaluate(**data, misses=0)
    for write in (howgood.Report.to_html, howgood.Report.to_markdown):
        assert set(re.findall(r"person-\d+", write(listed))) == {m.id for m in listed.misses}
        assert "person-" not in write(unlisted)


def _long(count):
    return [f"{i} " + "<&😀>" * 50 for i in range(count)]


def _many_segments():
    """Measuring a thousand segments takes long, and drawing them is what is under test."""
    report = howgood.evaluate(**scored(1000), weight=1 / np.arange(3, 1003), cost_fp=1, cost_fn=3)
    part = sample("binary").slices["plan"]["basic"]
    part = replace(part, metrics=dict(report.metrics))
    return replace(report, slices={name: dict.fromkeys(_long(1000), part) for name in _long(6)})


@pytest.mark.parametrize(
    "make",
    [
        lambda: howgood.evaluate(**classes(_long(1100), 5000)),
        _many_segments,
        lambda: howgood.compare(**models(_long(15), 200), metrics=["roc_auc", "recall"]),
        lambda: howgood.evaluate(**amounts(1000), id=_long(1000), misses=1000),
    ],
    ids=["classes", "segments", "models", "misses"],
)
def test_the_size_limits_hold_and_what_is_left_out_is_said(make):
    result = make()
    for document, limit in [(result.to_html(), 400_000), (result.to_markdown(), 65_536)]:
        assert len(document.encode()) < limit
        assert "Not shown: " in document
