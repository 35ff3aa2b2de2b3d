"""Files to validated rows or a finished report, beside a peer in the same run.

python benchmarks/reading.py [plain_csv] [json_lines] [decimal_commas] [growth]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.json
from in_memory import against
from reading_samples import AMOUNTS, LOGS, NOTATIONS, SCORES, columns_of, write_csv, write_lines

import howgood
from howgood.inputs import Request, load

ROWS = 1_000_000
MANY_ROWS = 10_000_000


def plain_csv(folder):
    path = folder / "plain.csv"
    table = pa.table(columns_of(MANY_ROWS))
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    for name, columns in [
        ("0/1 truth and a score", {"truth": "truth", "score": "score"}),
        ("text labels", {"truth": "label", "prediction": "guess"}),
        ("regression", {"truth": "price", "prediction": "estimate"}),
    ]:
        options = pyarrow.csv.ConvertOptions(include_columns=list(columns.values()))
        theirs = partial(pyarrow.csv.read_csv, path, convert_options=options)
        ours = partial(load, path, Request(**columns))
        against(f"Read 10M rows of CSV: {name}", ours, "pyarrow", theirs, 9)


def json_lines(folder):
    path = folder / "log.jsonl"
    for name, (record, options) in LOGS.items():
        write_lines(path, record, ROWS)
        ours = partial(howgood.evaluate, path, **options)
        theirs = partial(pyarrow.json.read_json, path)
        against(f"1M JSON Lines: {name}", ours, "`pyarrow.json.read_json`", theirs)


def decimal_commas(folder):
    plain, path = folder / "plain.csv", folder / "written.csv"
    for kind, columns in (("scores", SCORES), ("amounts", AMOUNTS)):
        write_csv(plain, columns, ROWS)
        for name, (separator, spell, options) in NOTATIONS[kind].items():
            write_csv(path, columns, ROWS, separator, spell)
            ours = partial(howgood.evaluate, path, **options)
            against(f"1M {kind}: {name}", ours, "plain CSV", partial(howgood.evaluate, plain), 9)


def growth(folder):
    """Time that grows linearly gives a ratio of 10."""
    few, many = folder / "few", folder / "many"
    separator, spell, _ = NOTATIONS["scores"]["decimal commas, semicolons"]
    for name, write in [
        ("JSON Lines", lambda path, rows: write_lines(path, LOGS["id, truth, score"][0], rows)),
        ("decimal commas", lambda path, rows: write_csv(path, SCORES, rows, separator, spell)),
    ]:
        write(few, ROWS)
        write(many, MANY_ROWS)
        ours, theirs = partial(howgood.evaluate, many), partial(howgood.evaluate, few)
        against(f"10M rows of {name}", ours, "1M rows", theirs)


def main():
    print("| Work | Seconds | Against | Its seconds | Ratio |\n|-|-|-|-|-|")
    asked = sys.argv[1:]
    for part in (plain_csv, json_lines, decimal_commas, growth):
        if not asked or part.__name__ in asked:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
