"""A clean file for each parser, with the options that read it."""

import datetime
import json

NOTATIONS = [
    # The decimal mark, the thousands mark, and what stands around the digits.
    *[(",", "", "{}")] * 5,
    *((".", mark, "{}") for mark in ("", ",", "'")),
    *((",", mark, "{}") for mark in (".", " ", "\u00a0")),
    *((".", ",", around) for around in ("${}", "{}%", "USD {}")),
    *((",", ".", around) for around in ("{} €", "{} %", "R$ {}")),
]
DATES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S+01:00", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d %b %Y"]
TEXTS = ["cat", "Dog", "2024-01-31", "élan", 'a "b"', "c:\\", "{x}", '"score": 1', "NaN", "😀"]


def spelled(value, decimals, notation):
    decimal, thousands, around = notation
    if decimals is None:
        return around.format(repr(value).replace(".", decimal))
    marks = {ord(","): thousands, ord("."): decimal}
    return around.format(f"{value:,.{decimals}f}".translate(marks))


def _delimited(rng, header, rows, separator=None):
    separator = separator or rng.choice(",,;\t|")

    def cell(value):
        text = str(value)
        needs_quotes = {*text} & {separator, '"', "\n"}
        return '"{}"'.format(text.replace('"', '""')) if needs_quotes else text

    ending = rng.choice(["\n", "\n", "\r\n"])
    return "".join(separator.join(map(cell, row)) + ending for row in [header, *rows])


def table(rng, size):
    rows = [[i, i % 2, round(rng.random(), 4), rng.choice([*TEXTS, "a\nb"])] for i in range(size)]
    text = _delimited(rng, ["id", "truth", "score", "note"], rows)
    above, below = rng.choice([("", ""), ("Results\n\n", ""), ("", f"({size} rows)\n")])
    return above + text + below, rng.choice([{}, {"id": "id"}, {"by": "note"}])


def numbers(rng, size):
    notation, decimals = rng.choice(NOTATIONS), rng.choice([None, 1, 2, 3, 3, 6])
    top, gaps = rng.choice([1, 20, 900, 10**7]), rng.choice([0, 0, 0.05])

    def number(top, low=0):
        if rng.random() < gaps:
            return rng.choice(["", "NA", "0", "-999"])
        return spelled(top * rng.uniform(low, 1) ** rng.choice([1, 1, 9]), decimals, notation)

    options = rng.choice([{}, {}, {"decimal": notation[0]}, {"decimal": ","}, {"missing": "-999"}])
    if rng.random() < 0.5:
        rows = [[number(top, -0.2), number(top)] for _ in range(size)]
        return _delimited(rng, ["truth", "prediction"], rows), options
    rows = [[i % 2, number(1), spelled(rng.uniform(1, 9), decimals, notation)] for i in range(size)]
    options |= rng.choice([{}, {"weight": "size"}, {"by": "size"}, {"time": "size"}])
    return _delimited(rng, ["truth", "score", "size"], rows), options


def dates(rng, size):
    start, written = datetime.datetime(2024, 1, 13, 9, 30), rng.choice(DATES)
    days = [(start + datetime.timedelta(days=i)).strftime(written) for i in range(size)]
    rows = [[day, round(rng.gauss(9, 2), 2), round(rng.gauss(9, 2), 2)] for day in days]
    options = rng.choice([{}, {"time": "date"}, {"time": "date"}, {"by": "date"}])
    return _delimited(rng, ["date", "truth", "prediction"], rows), options


def lists(rng, size):
    printed = rng.choice([json.dumps, lambda x: str(tuple(x)), lambda x: str(x).replace(",", "")])
    tops = [rng.randrange(50) / 100 for _ in range(size)]
    rows = [[i % 3, printed([top, 0.5, round(0.5 - top, 2)])] for i, top in enumerate(tops)]
    return _delimited(rng, ["truth", "score"], rows), {}


def tags(rng, size):
    mark = rng.choice([None, None, "|", ","])
    printed = mark.join if mark else rng.choice([json.dumps, str])
    names = rng.choice([["a", "b", "c", "d"], ["1", "2", "3", "4"]])
    rows = [[printed(rng.sample(names, rng.randrange(4))) for _ in "ab"] for _ in range(size)]
    options = {"tags": mark} if mark and rng.random() < 0.7 else {}
    return _delimited(rng, ["truth", "prediction"], rows), options


def trec_run(rng, size):
    lines = (f"q{i % 3} Q0 d{i} {i + 1} {rng.random():.4f} mine\n" for i in range(size))
    return "".join(lines), {"truth_file": "q0 0 d0 1\nq1 0 d4 2\nq2 0 d2 0\nq2 0 d5 1\n"}


def trec_judgments(rng, size):
    lines = (f"q{i % 3} 0 d{i} {rng.randrange(3)}\n" for i in range(size))
    return "".join(lines), {"data": trec_run(rng, size)[0]}


def _records(rng, size):
    labels = rng.choice([[0, 1], [0.0, 1.0], [False, True], ["no", "yes"], [0, "1"]])
    first_id, gaps = rng.choice([0, 2**53, 2**63, 10**30]), rng.choice([0, 0, 0.2])

    def score():
        odd = [None, float("nan"), float("inf"), -0.0, 1]
        return rng.choice(odd) if rng.random() < gaps else round(rng.random() ** 5, 7)

    def record(i):
        found = {
            "id": first_id + i,
            "text": rng.choice(TEXTS) + "\\" * rng.choice([0, 0, 1, 9]),
            "truth": labels[i % 2],
            "judge": {"score": score(), "more": {"score": score(), "ok": i % 3 > 0}, "é": score()},
            "score": score(),
            "found": [{"score": score(), "id": str(i)} for _ in range(i % 3)],
            "class": i % 3,
            "odds": [0.25, top := rng.randrange(75) / 100, round(0.75 - top, 2)],
            "tags": rng.sample(TEXTS, i % 3),
            "guessed": rng.sample(TEXTS, 2),
            "word": rng.choice(TEXTS[:4]),
        }
        return {key: value for key, value in found.items() if rng.random() > gaps / 8}

    options = rng.choice(
        [
            {},
            {"id": "id", "decimal": ","},
            {"score": "judge.score", "by": "text"},
            {"score": "judge.é", "group": "class"},
            {"outcome": "judge.more.score", "id": "id"},
            {"outcome": "judge.more.ok"},
            {"truth": "class", "score": "odds"},
            {"truth": "tags", "prediction": "guessed"},
            {"truth": "word", "prediction": "text"},
            {"truth": "score", "prediction": "judge.score", "id": "id"},
        ]
    )
    return [*map(record, range(size))], options


def _lines(rng, records):
    separators = rng.choice([(", ", ": "), (", ", ": "), (",", ":"), (" ,\t", " : ")])
    style = {"separators": separators, "ensure_ascii": rng.random() < 0.5}
    ending = rng.choice(["\n", "\n", "\r\n", " \n\n", "\r"])
    return "".join(json.dumps(record, **style) + ending for record in records)


def json_lines(rng, size):
    records, options = _records(rng, size)
    if rng.random() < 0.3:
        records = [dict(rng.sample([*each.items()], len(each))) for each in records]
    return _lines(rng, records), options


def json_array(rng, size):
    records, options = _records(rng, size)
    return json.dumps(records, indent=rng.choice([None, 1])), options


def lm_eval(rng, size):
    filters = rng.choice([["none"], ["none"], ["strict", "flexible"]])
    records = [
        {
            "doc_id": i,
            "doc": {"question": rng.choice(TEXTS), "doc_id": 7},
            "filtered_resps": [["-1.5", "False"]],
            "filter": name,
            "metrics": ["acc"],
            "doc_hash": f"{rng.getrandbits(48):x}",
            "acc": float(rng.random() < 0.5),
        }
        for name in filters
        for i in range(size // len(filters))
    ]
    return _lines(rng, records), rng.choice([{}, {"filter": filters[-1]}, {"filter": filters[0]}])


KINDS = [
    *(table, numbers, dates, lists, tags),
    *(trec_run, trec_judgments, json_lines, json_array, lm_eval),
]
