"""One table, written in random dialects, reads back the same."""

import bz2
import csv
import datetime
import gzip
import io
import lzma
import random
import unicodedata

import pytest

from howgood.inputs.read.formats import files

DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]
REGIONS = ["North", "East, Coast", 'the "Island"', "Côte;Sud", "two\nlines"]


def spell(value, decimals, decimal, thousands):
    return f"{value:,.{decimals}f}".translate({ord(","): thousands, ord("."): decimal})


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.slow
def test_any_dialect_reads_back_the_same(seed, read, plain, monkeypatch):
    rng = random.Random(seed)
    size = rng.randint(6, 40)
    truth = [True, False, *(rng.random() < 0.4 for _ in range(size - 2))]
    score = [rng.randint(1, 999) / 1000 for _ in truth]
    weight = [rng.randint(1, 10**8) / 100 for _ in truth]
    region = [rng.choice(REGIONS) for _ in truth]
    start = datetime.datetime(2024, 1, 25, tzinfo=datetime.UTC)
    days = [start + datetime.timedelta(days=9 * i) for i in range(size)]

    separator, decimal = rng.choice(",;\t|"), rng.choice(".,")
    thousands = rng.choice(["", " ", "\u00a0", "'", "," if decimal == "." else "."])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    percent, money, dates = rng.random() < 0.3, rng.choice(["{}", "${}", "{} €"]), rng.choice(DATES)
    case = rng.choice([str, str.upper, str.title, " {} ".format])
    form = "NFC" if encoding == "cp1252" else rng.choice(["NFC", "NFD"])
    rows = [[case(name) for name in ("truth", "score", "weight", "day", "region")]]
    for t, s, w, d, r in zip(truth, score, weight, days, region, strict=True):
        label = unicodedata.normalize(form, "résilié") if t else "actif"
        rows.append(
            [
                rng.choice([str, str.upper, " {}".format])(label),
                spell(100 * s, 1, decimal, "") + "%" if percent else spell(s, 3, decimal, ""),
                money.format(spell(w, 2, decimal, thousands)),
                d.strftime(dates),
                r,
            ]
        )
    order = rng.sample(range(5), 5)
    index, trailing = rng.random() < 0.3, rng.choice([0, 0, 2])
    rows = [
        [str(n or "")] * index + [row[i] for i in order] + [""] * trailing
        for n, row in enumerate(rows)
    ]
    for _ in range(rng.choice([0, 3])):
        rows.insert(rng.randint(1, len(rows)), rng.choice([[], [""] * len(rows[0])]))
    rows = rng.choice([[], [["Churn, by score"], []], [["Target", "churn"], ["By", "x"]]]) + rows
    text = io.StringIO()
    end, quoting = rng.choice(["\n", "\r\n", "\r"]), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    content = text.getvalue()
    if end == "\r" and quoting == csv.QUOTE_MINIMAL and '"two\n' not in content:
        content = content.replace("two\nlines", '"two\nlines"')
    content = content.removesuffix(rng.choice(["", end])).encode(encoding)
    pack = rng.choice([bytes, bytes, gzip.compress, bz2.compress, lzma.compress])
    monkeypatch.setattr(files, "BLOCK_BYTES", rng.choice([97, 400, 1 << 20]))

    got = read(pack(content), positive="Résilié", weight="weight", time="day", by="region")
    columns = plain(got)
    assert (columns["truth"], columns["score"], columns["weight"]) == (truth, score, weight)
    assert columns["time"] == [day.timestamp() for day in days]
    assert columns[got.setup.segments[0].name] == region
    assert got.setup.rows_read == size


@pytest.mark.parametrize("seed", range(30))
def test_an_error_names_the_line_in_any_dialect(seed, refused, monkeypatch):
    rng = random.Random(seed)
    lines = ["Title", "", "truth,score,note"]
    for i in range(30):
        lines += rng.choice([[], [], [""], [",,"], ["  "]])
        lines += rng.choice([[f"{i % 2},0.5,x"], [f'{i % 2},0.5,"a', "", 'b ""c"""']])
    lines += [rng.choice(["1,oops,x", "1,0.5", "1,0.5,x,y", '1,0.5,"x'])]
    line = len(lines)
    lines += ["0,0.5,x", '0,0.5,"y"'] * rng.choice([0, 5])
    monkeypatch.setattr(files, "BLOCK_BYTES", rng.choice([13, 100, 1 << 20]))
    refused([f"line {line}"], rng.choice(["\n", "\r\n", "\r"]).join([*lines, ""]).encode())
