"""Sizes past which input is refused. docs/inputs.md lists them."""

from howgood.errors import InputError

MAX_CLASSES = 2_000
MAX_TAGS = 100_000
MAX_MODELS = 100
MAX_SEGMENTS = 1_000
MAX_PROTECTED = 200
MAX_BINS = 100
MAX_COLUMNS = 20_000
MAX_ROW_BYTES = 8 << 20
MAX_WORKBOOK_BYTES = 1 << 30
MAX_COUNT = 1e15
HEADER_LINES = 100
"""How far down a file its header is looked for."""


def require_models(column: str, count: int) -> None:
    """`column` is the quoted name of the one that tells them apart."""
    if not 2 <= count <= MAX_MODELS:
        how_many = f"more than {MAX_MODELS} models, the limit" if count > 1 else "only one model"
        raise InputError(
            f"Column {column} names {how_many}.",
            fix="Give the column that tells the models apart as --model-column.",
        )
