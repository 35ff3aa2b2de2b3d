"""What a task gives the check for drift."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from howgood.data.blocks import Column


class OutputBins(NamedTuple):
    """Bins of a model's outputs, which `of` names, with the share of a reference's rows in each."""

    of: str
    labels: Sequence[str]
    shares: Sequence[float]
    code: Column
    flags: tuple[float, Column] | None = None
    """The share of its rows that the reference's threshold flagged, and which rows that flags."""

    @staticmethod
    def between(of: str, ends: list[str], shares: list[float], code: Column) -> "OutputBins":
        inner = [f"{low} to {high}" for low, high in pairwise(ends)]
        labels = [f"under {ends[0]}", *inner, f"{ends[-1]} and over"] if ends else ["any"]
        return OutputBins(of, labels, shares, code)
