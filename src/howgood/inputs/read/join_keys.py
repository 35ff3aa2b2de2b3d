"""Write ids as they are matched between tables, whatever stretches their rows come in."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from howgood.inputs import arrow
from howgood.inputs.parse.groups import composed, have_points, id_texts

_NUMBER = r"^(-?\d+(\.\d+)?([eE]\+\d\d)?)?$"


class IdStyle(NamedTuple):
    """What holds for a whole column of ids, and so cannot be settled by one stretch of it."""

    points: bool
    """All end in ".0"."""
    exponents: bool
    """Some have a plus sign. R writes the id 100000 as 1e+05."""

    @staticmethod
    def of(keys: pa.Array) -> "IdStyle":
        starts, data = arrow.text_bytes(keys)
        return IdStyle(have_points(keys), bool((data[starts[0] : starts[-1]] == ord("+")).any()))

    @staticmethod
    def merged(styles: Iterable["IdStyle"]) -> "IdStyle":
        points, exponents = zip(*styles, strict=True)
        return IdStyle(all(points), any(exponents))

    def plain(self, keys: pa.Array) -> pa.Array:
        """The keys without this style's points and exponents."""
        keys = pc.replace_substring(keys, ".0", "") if self.points else keys
        if not self.exponents:
            return keys
        short = arrow.to_arrow(arrow.matches(keys, r"\+"))
        full = [f"{Decimal(text):f}" for text in keys.filter(short).to_pylist()]
        return pc.replace_with_mask(keys, short, arrow.strings(full).cast(keys.type))


def keys_of(ids: pa.Array) -> pa.Array:
    """As text, apart from surrounding spaces and Unicode form."""
    return composed(id_texts(ids))


def are_numbers(keys: pa.Array) -> bool:
    """Among ids that are not all numbers, 1e+05 may be a code."""
    return arrow.all_match(keys, _NUMBER)
