"""Loading in stages, for tables that come in partitions.

>>> import pyarrow as pa
>>> tables = [pa.table({"truth": [1], "score": [0.9]}), pa.table({"truth": [0], "score": [0.2]})]
>>> layout = describe_table(tables[0], Request())
>>> plan = settle(layout, lambda asked: merged(survey(table, asked) for table in tables))
>>> encode(tables[1], plan, offset=1).rows["row"]
range(1, 2)
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

import pyarrow as pa

from howgood.data.rows import Predictions
from howgood.errors import InputError
from howgood.inputs.columns.frames import Frame
from howgood.inputs.columns.roles import Roles, wanted_names
from howgood.inputs.encoding import encode_parts
from howgood.inputs.infer.planning import Plan, settle
from howgood.inputs.layout import Layout
from howgood.inputs.loading import layout_of
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.parse.parts import make_parts
from howgood.inputs.parse.surveys import Survey, survey_parts
from howgood.inputs.read.sources import Files, checked, paths_in
from howgood.inputs.request import Request

__all__ = ["describe_files", "describe_table", "encode", "merged", "settle", "survey"]


def _only_names(roles: Roles, layout: Layout) -> Layout:
    if roles.arrays or roles.request.truth_file is not None:
        raise InputError(
            "A table in partitions cannot be combined with arrays or a --truth-file.",
            fix="Put every column in the table, and pass their names.",
        )
    return layout


def describe_table(head: Any, request: Request) -> Layout:
    """The layout, from a table's first rows. They show whether columns are named after classes."""
    frame = Frame(head)
    roles = Roles(replace(request, reading=checked(request.reading)), frame.header, frame.sample)
    return _only_names(roles, roles.layout())


def describe_files(data: Any, request: Request) -> tuple[Files, Layout]:
    """Each file's dialect and header, and the layout, from the heads of the files alone."""
    files = Files(paths_in(data) or [], request.reading, wanted_names(request))
    request = replace(request, reading=files.reading)
    roles = Roles(request, files.header, files.sample, files=files.paths)
    return files, _only_names(roles, layout_of(files, roles))


def survey(table: pa.Table, layout: Layout) -> Survey:
    """Facts about one partition, which holds at least `layout.columns`."""
    return survey_parts(make_parts(table, layout), layout)


def merged(surveys: Iterable[Survey]) -> Survey:
    """One survey from those of consecutive partitions, given in order."""
    return reduce(Survey.merge, surveys)


def encode(table: pa.Table, plan: Plan, offset: int = 0) -> Predictions:
    """One partition's rows and row counts. `offset` is the position of its first row.

    Group codes index this partition's own labels, which are text so that all partitions agree.
    """
    predictions = encode_parts(make_parts(table, plan.layout), plan, offset)
    if predictions.groups is None:
        return predictions
    return replace(predictions, groups=id_texts(predictions.groups))
