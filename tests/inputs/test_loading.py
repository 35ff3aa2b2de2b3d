"""Loading in partitions."""

import itertools
import pickle

import numpy as np
import pyarrow as pa
import pytest

from howgood.errors import InputError
from howgood.inputs import Request, load
from howgood.inputs.columns.frames import Frame
from howgood.inputs.encoding import encode_parts
from howgood.inputs.loading import Description, Partitions, describe, load_partitions
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.parse.parts import make_parts
from howgood.inputs.read.sources import open_source


def shipped(value):
    return pickle.loads(pickle.dumps(value))


class Shipped(Partitions):
    """Tables to and from which everything travels pickled, as on a cluster."""

    def __init__(self, tables):
        self.tables = tables

    def each(self, work, layout):
        return [shipped(work(make_parts(table, shipped(layout)))) for table in self.tables]

    def each_placed(self, work, layout):
        starts = itertools.accumulate(map(len, self.tables), initial=0)
        return self.each(lambda parts: work(parts, next(starts)), layout)

    def encoded(self, plan):
        plan, offsets = shipped(plan), itertools.accumulate(map(len, self.tables), initial=0)
        pairs = zip(self.tables, offsets, strict=False)
        return [encode_parts(make_parts(table, plan.layout), plan, at) for table, at in pairs]


@pytest.mark.parametrize("seed", range(12))
def test_partitions_change_nothing(seed):
    rng = np.random.default_rng(seed)
    size = 40
    truth, outputs = [
        (["no", "yes", "NA"], {"score": ["0,25", "1", "0,125", ""]}),
        (["a", "b", "C", "c"], {"pred": ["a", "b", "d"], "p_a": ["1"], "p_b": ["0"], "p_c": ["0"]}),
        (["1.200", "17", "2.000,5"], {"pred": ["3", "4,5", "NA"]}),
    ][seed % 3]
    choices = outputs | {"g": ["1", "2", "x"], "w": ["0", "1", "2"], "s": ["u", "v", ""]}
    choices["t"] = ["01/02/2024", "20/02/2024"]
    table = pa.table(
        {"truth": np.sort(rng.choice(truth, size))}
        | {k: rng.choice(v, size) for k, v in choices.items()}
    )
    request = Request(group="g", weight="w", by="s", time="t")
    cuts = [0, 0, *np.sort(rng.integers(0, size, 6)), size]
    tables = [table.slice(start, end - start) for start, end in itertools.pairwise(cuts)]
    pieces = load_partitions(Shipped(tables), describe(Frame(table[:3]), request))
    whole = load(table, request)

    for fact in ("task", "classes", "models", "segments", "source"):
        assert {repr(getattr(p.setup, fact)) for p in pieces} == {repr(getattr(whole.setup, fact))}
    assert sum(piece.setup.rows_used for piece in pieces) == whole.setup.rows_used
    for key in whole.rows.keys() - {"group"}:
        assert [value for piece in pieces for value in piece.rows[key]] == list(whole.rows[key])

    def groups(got):
        return id_texts(got.groups).take(got.rows["group"]).to_pylist()

    assert [group for piece in pieces for group in groups(piece)] == groups(whole)


def test_an_error_counts_rows_across_partitions():
    tables = [pa.table({"truth": [0, 1], "score": ["0.5", text]}) for text in ("1", "x")]
    with pytest.raises(InputError, match="'x' at position 3"):
        load_partitions(Shipped(tables), describe(Frame(tables[0]), Request()))


def test_a_survey_stays_small():
    many = np.arange(100_000)
    table = pa.table({"truth": many, "pred": many / 7, "g": many / 7})
    layout = describe(Frame(table), Request(by="truth", group="g", prediction="pred")).layout
    assert len(pickle.dumps(Shipped([table]).survey(layout))) < 2000


def test_byte_blocks_of_a_text_file(save, plain):
    content = "Résumé\n\nx;truth;score\né;1;0,9\n;;\né;0;0,2\né;1;0,4".encode("cp1252")
    files = shipped(open_source(save(content), Request()))
    layout = shipped(describe(files, Request()).layout)
    stored, select = files.selecting(0, layout.columns)
    assert (layout.columns, files.readers[0].splittable) == (["truth", "score"], True)
    cut = content.index(b";;")
    tables = [
        select(files.readers[0].read_block(content[:cut], stored, first=True, last=False)),
        select(files.readers[0].read_block(content[cut:], stored, first=False, last=True)),
    ]
    pieces = load_partitions(Shipped(tables), Description(layout))
    assert [plain(piece)["score"] for piece in pieces] == [[0.9], [0.2, 0.4]]
    assert files.locate(2) == "line 7"
    for block, words in ((b"a;1\n", "2 fields"), (b'a;1;"0\n', "quote")):
        with pytest.raises(InputError, match=words):
            files.readers[0].read_block(block, stored, first=False, last=False)
