"""Files, frames and arrays become `Predictions`, validated once."""

from howgood.data.reading import ReadOptions
from howgood.data.rows import Block, Model, Predictions, Segmenting, Setup
from howgood.inputs.layout import Layout
from howgood.inputs.loading import load
from howgood.inputs.names import USUAL, find_column, find_usual
from howgood.inputs.planning import Plan
from howgood.inputs.request import Request
from howgood.inputs.sources import Files
from howgood.inputs.stages import describe_files, describe_table, encode, merged, settle, survey
from howgood.inputs.surveys import Survey
from howgood.inputs.tables import Table, read_table

__all__ = [
    "USUAL",
    "Block",
    "Files",
    "Layout",
    "Model",
    "Plan",
    "Predictions",
    "ReadOptions",
    "Request",
    "Segmenting",
    "Setup",
    "Survey",
    "Table",
    "describe_files",
    "describe_table",
    "encode",
    "find_column",
    "find_usual",
    "load",
    "merged",
    "read_table",
    "settle",
    "survey",
]
