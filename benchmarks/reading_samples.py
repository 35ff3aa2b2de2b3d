"""Seeded text files for reading.py, in the shapes and notations that users have."""

import json
from functools import cache

import numpy as np
import pyarrow as pa

DISTINCT_ROWS = 100_000
"""Longer files repeat these rows under new ids: writing them is slower than reading them."""
ANIMALS = ("cat", "dog", "eel", "élan", "fox")
WORDS = ("the", "model", "said:", '"yes"', "naïve", "{x}", "answer,", "is\n", "42", "because")


def columns_of(rows):
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.1
    score = 1 / (1 + np.exp(2 - 2 * truth - rng.normal(size=rows)))
    price = rng.lognormal(10, 1, rows)
    words = pa.array(["no", "yes"])
    return {
        "id": np.arange(rows),
        "truth": truth.astype(np.int8),
        "score": score,
        "label": words.take(truth.astype(np.int8)),
        "guess": words.take((score > 0.5).astype(np.int8)),
        "price": price.round(2),
        "estimate": (price * rng.lognormal(0, 0.2, rows)).round(2),
    }


@cache
def _rows():
    return pa.table(columns_of(DISTINCT_ROWS)).to_pylist()


def _write(path, header, lines, rows):
    with path.open("w", encoding="utf-8") as file:
        file.write(header)
        file.writelines(lines[i % len(lines)].replace("<id>", str(i)) for i in range(rows))


def write_lines(path, record, rows):
    lines = [json.dumps(record(row)).replace('"#"', "<id>") + "\n" for row in _rows()]
    _write(path, "", lines, rows)


def write_csv(path, columns, rows, separator=",", spell=str):
    def line(row):
        values = (row[name] for name in columns.values())
        cells = (spell(value) if isinstance(value, float) else str(value) for value in values)
        return separator.join(["<id>", *cells]) + "\n"

    _write(path, separator.join(["id", *columns]) + "\n", [*map(line, _rows())], rows)


def _prose(row, words):
    return " ".join(WORDS[(row["id"] + i * i) % len(WORDS)] for i in range(words))


def _scores(row):
    return {"id": "#", "truth": row["truth"], "score": row["score"]}


def _sparse(row):
    rare = {"error": "timeout"} if row["id"] % 30_000 == 29_999 else {}
    return _scores(row) | rare | ({"score": None} if row["id"] % 100 == 99 else {})


def _amounts(row):
    return {"id": "#", "truth": row["price"], "prediction": row["estimate"]}


def _labels(row):
    truth, prediction = ANIMALS[row["id"] % 5], ANIMALS[(row["id"] + row["truth"]) % 5]
    return {"id": "row-<id>", "truth": truth, "prediction": prediction}


def _class_scores(row):
    rest = (1 - row["score"]) / 2
    return {"id": "#", "truth": row["id"] % 3, "score": [row["score"], rest, rest]}


def _tags(row):
    start = row["id"] % 4
    return {"id": "#", "truth": ANIMALS[start : start + 2], "prediction": ANIMALS[start:3]}


def _long_texts(row):
    return {"prompt": _prose(row, 40), "response": _prose(row, 80), **_scores(row)}


def _chat(row):
    return {
        "id": "chat-<id>",
        "messages": [{"role": role, "content": _prose(row, 20)} for role in ("user", "assistant")],
        "usage": {"prompt_tokens": row["id"] % 900, "completion_tokens": row["id"] % 300},
        "retrieved": [{"document": 7, "score": 0.25}],
        "judge": {"score": row["score"], "reason": _prose(row, 10)},
    }


def _lm_eval(row):
    answers = [[str(-row["score"] * i), "False"] for i in (1, 2)]
    return {
        "doc_id": "#",
        "doc": {"question": _prose(row, 20), "choices": ANIMALS[:2], "answer": row["truth"]},
        "target": str(row["truth"]),
        "resps": [[answer] for answer in answers],
        "filtered_resps": answers,
        "filter": "none",
        "metrics": ["acc"],
        "doc_hash": f"{row['id'] * 7919:032x}"[::-1],
        "acc": float(row["score"] > 0.2),
    }


LOGS = {
    "id, truth, score": (_scores, {}),
    "the same, with nulls and a rare key": (_sparse, {}),
    "amounts": (_amounts, {}),
    "text labels": (_labels, {}),
    "lists of class scores": (_class_scores, {}),
    "lists of tags": (_tags, {}),
    "long texts": (_long_texts, {}),
    "chats with a nested outcome": (_chat, {"outcome": "judge.score"}),
    "a log of lm-eval": (_lm_eval, {}),
}

SCORES = {"truth": "truth", "score": "score"}
AMOUNTS = {"truth": "price", "prediction": "estimate"}


def _comma(value):
    return str(value).replace(".", ",")


_COMMAS = {
    "decimal commas, semicolons": (";", _comma, {}),
    "decimal commas, semicolons, `--decimal`": (";", _comma, {"decimal": ","}),
    "decimal commas in quotes": (",", lambda value: f'"{_comma(value)}"', {}),
    "decimal commas in quotes, `--decimal`": (",", lambda x: f'"{_comma(x)}"', {"decimal": ","}),
}
NOTATIONS = {
    "scores": _COMMAS | {"percentages": (",", lambda value: f"{value:.15%}", {})},
    "amounts": _COMMAS | {"dollars and thousands": (",", lambda value: f'"${value:,.2f}"', {})},
}
