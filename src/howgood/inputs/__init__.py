"""Files, frames and arrays become `Predictions`, validated once."""

from howgood.inputs.columns.frames import check_aligned, is_frame, is_from
from howgood.inputs.columns.names import USUAL, fitting, is_id_name
from howgood.inputs.layout import Request
from howgood.inputs.local import load
from howgood.inputs.parse.labels import fold, pair_of, value_of
from howgood.inputs.read.folders import with_parts
from howgood.inputs.read.sources import paths_in
from howgood.inputs.tables import Table, read_table
