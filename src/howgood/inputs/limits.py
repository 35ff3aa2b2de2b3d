"""Sizes past which input is refused. docs/inputs.md lists them."""

MAX_CLASSES = 2_000
MAX_SEGMENTS = 1_000
MAX_PROTECTED = 200
MAX_BINS = 100
MAX_COLUMNS = 20_000
MAX_ROW_BYTES = 8 << 20
MAX_WORKBOOK_BYTES = 1 << 30
MAX_COUNT = 1e15
HEADER_LINES = 100
"""How far down a file its header is looked for."""
