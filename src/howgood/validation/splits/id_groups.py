"""Split by ids that repeat, as by --group."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from howgood.errors import InputError
from howgood.inputs import Table
from howgood.inputs.arrow import one_array
from howgood.inputs.parse.groups import gather_ids
from howgood.inputs.parse.ids import group_labels, id_groups_note, ids_repeat, may_group_by_id
from howgood.validation.targets import column_for


def with_id_groups(
    table: Table, options: dict[str, Any]
) -> tuple[Table, dict[str, Any], list[str]]:
    """The table and the options to divide by, and a note if they have changed."""
    if not may_group_by_id(options):
        return table, options, []
    source, name = column_for(table, options["id"], "id")
    ids = gather_ids([one_array(source.data.column(name))])
    if not ids_repeat(ids, table.reading):
        return table, options, []
    labels = group_labels(ids, range(len(ids)), table.reading)
    if source is not table:
        return table, options | {"group": labels}, [id_groups_note(None)]
    if labels is not ids:
        data = table.data.set_column(table.data.column_names.index(name), name, labels)
        table = replace(table, data=data)
    return table, options | {"group": name}, [id_groups_note(name)]


@contextmanager
def explaining_id_groups(notes: Sequence[str]) -> Iterator[None]:
    """A refusal that speaks of --group must say where the groups came from."""
    try:
        yield
    except InputError as error:
        if not (notes and "--group" in error.fix):
            raise
        raise InputError(error.cause, " ".join([error.fix, *notes])) from None
