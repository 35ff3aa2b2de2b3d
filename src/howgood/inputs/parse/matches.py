"""How labels and a model's outputs go together, as a survey finds when it is asked."""

import math
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from howgood.data.blocks import Array
from howgood.inputs.layout import Label
from howgood.inputs.parse.chunks import rows_in

TIED = -1


class Hits(NamedTuple):
    """How often whole numbers are predicted exactly, and how often with the least error."""

    exact: float = 0.0
    wrong: float = 0.0
    zeros: float = 0.0
    """Those of the exact that are 0, as amounts often are."""
    least_error: float = math.inf
    narrow: float = 0.0
    """The rows that are off by `least_error`."""

    @staticmethod
    def of(truth: Array, prediction: Array, counts: Array | None) -> "Hits":
        rows = partial(rows_in, counts=counts)
        with np.errstate(over="ignore"):
            error = np.abs(truth - prediction)
        exact = error == 0
        least = float(np.where(exact, np.inf, error).min(initial=np.inf))
        zeros = rows(exact & (truth == 0))
        return Hits(rows(exact), rows(~exact), zeros, least, rows(error == least))

    @property
    def mostly_exact(self) -> bool:
        return self.exact >= self.wrong

    def merge(self, other: "Hits") -> "Hits":
        least = min(self.least_error, other.least_error)
        narrow = sum(each.narrow for each in (self, other) if each.least_error == least)
        totals = self.exact + other.exact, self.wrong + other.wrong, self.zeros + other.zeros
        return Hits(*totals, least, narrow)


class Span(NamedTuple):
    """Some rows, and the range of their first score."""

    rows: int = 0
    low: float = math.inf
    high: float = -math.inf

    def merge(self, other: "Span") -> "Span":
        return Span(self.rows + other.rows, min(self.low, other.low), max(self.high, other.high))


Decisions: TypeAlias = dict[tuple[Label, int], Span]
"""By label and decision: the place of the top score, one score's side of 0.5, or `TIED`."""


def decisions_of(labels: list[Label], codes: Array, scores: list[Array]) -> Decisions:
    table = np.array(scores if len(scores) > 1 else [np.full(len(codes), 0.5), *scores])
    clear = (table == table.max(axis=0)).sum(axis=0) == 1
    width, decided = len(table) + 1, np.where(clear, table.argmax(axis=0), TIED)
    pairs, at, rows = np.unique(
        codes.astype(np.int64) * width + decided + 1, return_inverse=True, return_counts=True
    )
    low, high = np.full(len(pairs), np.inf), np.full(len(pairs), -np.inf)
    np.fmin.at(low, at, scores[0])
    np.fmax.at(high, at, scores[0])
    spans = map(Span, rows.tolist(), low.tolist(), high.tolist())
    keys = [(labels[pair // width], pair % width - 1) for pair in pairs.tolist()]
    return dict(zip(keys, spans, strict=True))


def merged_decisions(first: Decisions, second: Decisions) -> Decisions:
    return first | {key: first.get(key, Span()).merge(span) for key, span in second.items()}
