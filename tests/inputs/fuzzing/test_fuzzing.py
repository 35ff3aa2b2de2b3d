"""Damaged files give a report or a refusal, and the quick paths change neither.

For more seeds: PYTHONPATH=tests python tests/inputs/fuzzing/test_fuzzing.py FIRST LAST
"""

import random
import sys
import tempfile
from pathlib import Path

import pytest
from inputs.fuzzing import seeded_files
from inputs.fuzzing.mutations import mutated

import howgood
from howgood.inputs.parse import chunks, numbers
from howgood.inputs.read.formats import files, records

SEEDS = 16


def prepare(kind, seed, folder, patch):
    """Save a damaged file, and make its few rows take the paths of a long one."""
    rng = random.Random(f"{kind.__name__} {seed}")
    text, options = kind(rng, rng.choice([12, 24, 36]))
    content = text.encode()
    if rng.random() < 0.85:
        content = mutated(rng, content, rng.choice([0, len(content) // 2]))
    for name in {"data", "truth_file"} & {*options}:
        (folder / name).write_text(options[name])
        options[name] = folder / name
    (folder / "damaged").write_bytes(content)
    patch.setattr(files, "BLOCK_BYTES", rng.choice([300, 2000, 1 << 20]))
    patch.setattr(records, "_PIECE_BYTES", rng.choice([1, 900]))
    patch.setattr(records, "_HEADER_ROWS", rng.choice([4, 10, 10_000]))
    patch.setattr(records, "SAMPLE_ROWS", 3)
    patch.setattr(chunks, "MAX_CLASSES", rng.choice([10, 2000]))
    patch.setattr(numbers, "_GLANCE", 1)
    return options | {"truth_file" if "data" in options else "data": folder / "damaged"}


def outcome(options):
    try:
        return howgood.evaluate(**options).to_dict()
    except howgood.InputError as error:
        return str(error)


def without_quick_paths(patch):
    def decline(*_):
        raise records.NotVouchedFor

    patch.setattr(records, "JsonBlock", decline)
    patch.setattr(chunks, "comma_numbers", lambda *_: None)
    patch.setattr(numbers, "comma_numbers", lambda *_: None)
    patch.setattr(numbers, "_like_the_first", lambda *_: None)


def check(kind, seed, folder):
    with pytest.MonkeyPatch.context() as patch:
        options = prepare(kind, seed, folder, patch)
        found = outcome(options)
        if kind in (seeded_files.numbers, seeded_files.json_lines, seeded_files.lm_eval):
            without_quick_paths(patch)
            assert found == outcome(options), seed
    return found


@pytest.mark.parametrize("kind", seeded_files.KINDS)
def test_a_damaged_file_gives_a_report_or_a_refusal(kind, tmp_path, one_thread):
    found = [check(kind, seed, tmp_path) for seed in range(SEEDS)]
    assert {type(each) for each in found} == {dict, str}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each_seed in range(*map(int, sys.argv[1:])):
            for each_kind in seeded_files.KINDS:
                print(each_kind.__name__, each_seed, end=" " * 9 + "\r")
                check(each_kind, each_seed, Path(scratch))
