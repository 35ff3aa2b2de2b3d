"""Flag rows that have no truth yet, by a reference report's cut or by one that is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from msgspec import structs

from howgood.data.blocks import column_of, row_count, total
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import BY_FOLD, Model
from howgood.engine.check import with_accepted
from howgood.engine.drift import drift_of, judged_drift, rows_of
from howgood.engine.findings import voiding
from howgood.engine.gates import check_application
from howgood.engine.reference import what_it_lacks
from howgood.engine.rules import parse_rule
from howgood.engine.settings import Settings, as_number, capacity_option
from howgood.errors import InputError
from howgood.records import ApplicationRecord, Decision, Listed, ReportRecord, Rows, as_threshold
from howgood.stats.moments import extremes
from howgood.stats.ranking import Ranking
from howgood.tasks.binary.arranging import lowest_first
from howgood.tasks.binary.decision import described, recorded
from howgood.tasks.binary.expectation import expected_of, unknown
from howgood.tasks.binary.flagged import listing
from howgood.tasks.binary.list_sentences import of_list
from howgood.tasks.binary.outcomes import flags_at
from howgood.tasks.binary.score_drift import score_bins
from howgood.tasks.binary.thresholds import OperatingPoint, choose_threshold
from howgood.tasks.classification.logits import with_scores_settled
from howgood.version import VERSION
from howgood.wording import listed, percent, plural, with_article

DONE_WITH = "a truth already"
_OF_THE_MODEL = ("default-threshold", "few-cases", "missing-rows", "too-good")
"""Besides those that void or limit a verdict, the reference's checks that bear on a list."""


@dataclass(frozen=True)
class Applied:
    record: ApplicationRecord
    data: Dataset
    model: Model
    point: OperatingPoint

    def table(self) -> Callable[[], dict[str, list[Any]]]:
        """It is made when first asked for, from a copy: the scores may be the user's array."""
        threshold, tied, model = self.point.threshold, self.point.tied_score, self.model
        flags, rows = flags_at("score", threshold), self.data
        if (own := rows.where(flags if tied is None else flags_at("score", tied))).stored:
            return cache(lambda: listing(own, model, flags, tied))
        empty = listing(rows, model, flags, tied)
        return lambda: empty


def refuse_other_tasks(task: str, whose: str) -> None:
    if task != "binary":
        raise InputError(
            f"apply lists the rows of one of two classes, but {whose} is of "
            f"{with_article(task)} task.",
            fix="For a prediction for each row, use howgood.validate(...).model in Python.",
        )


def still_open(loaded: Loaded) -> tuple[Loaded, list[str]]:
    """Of rows that partly have a truth, those that lack one. Their "truth" says which have."""
    parts = [each for each in (loaded.rows, loaded.unscored) if each]
    known = [_count(each, column_of("truth")) for each in parts]
    if not sum(known):
        return loaded, []
    if known == [each.size.rows for each in parts]:
        return loaded, ["Every row has a truth already; it was not used. evaluate would use it."]
    if known[0] == loaded.rows.size.rows:
        raise InputError("None of the rows without a truth has a score.", fix="Score them.")
    setup, (scored, *unscored) = loaded.setup, known
    causes = setup.left_out | {DONE_WITH: sum(known)}
    causes["no prediction"] = causes.get("no prediction", 0) - sum(unscored)
    setup = replace(setup, rows_used=setup.rows_used - scored, left_out=causes)
    return replace(loaded, setup=setup, rows=loaded.rows.where(lambda b: ~b["truth"])), []


def _as_probabilities(loaded: Loaded) -> Loaded:
    """The new rows hold logits, as the reference's did."""
    low, high = extremes(loaded.rows, column_of("score"))
    models = tuple(replace(x, probabilities=0 <= low <= high <= 1) for x in loaded.setup.models)
    loaded = replace(loaded, setup=replace(loaded.setup, models=models))
    return with_scores_settled(loaded, Settings(logits=True))


def _count(data: Dataset, flags: Any) -> int:
    return round(float(data.summed(lambda block: total(flags(block), row_count(block)))))


def _point(
    data: Dataset, model: Model, reference: ReportRecord, settings: Settings
) -> tuple[OperatingPoint, str]:
    """With the reason for a threshold that is the reference's."""
    own, capacity, threshold = reference.decision, settings.capacity, settings.threshold
    if threshold is not None:
        return OperatingPoint("threshold", model.as_given(threshold)), ""
    if capacity is None or settings.priced:
        if own is None or own.rule == "given":
            raise InputError(
                f"The {_called(reference)} has no cut on scores to apply.",
                fix="Set one with --threshold or --capacity.",
            )
        if (
            capacity is None
            and own.rule in ("capacity", "cost")
            and "capacity" in reference.options
        ):
            capacity = capacity_option(reference.options["capacity"])
        if own.rule != "capacity":
            at = None if own.threshold is None else model.as_given(float(own.threshold))
            kept = OperatingPoint("threshold", at)
            if capacity is None or _fits(data, kept, capacity):
                how = "default cut" if own.rule == "default" else "cut"
                return kept, f"the {_called(reference)}'s {how}"
    return _filled(data, model, capacity), ""


def _filled(data: Dataset, model: Model, capacity: Any) -> OperatingPoint:
    ranking = Ranking(data, "score", column_of("truth"))
    point = choose_threshold(model, Settings(capacity=capacity), ranking)
    assert point is not None
    return point


def _fits(data: Dataset, point: OperatingPoint, capacity: Any) -> bool:
    room = capacity if isinstance(capacity, int) else capacity * data.size.rows
    return bool(_count(data, flags_at("score", point.threshold)) <= room)


def _called(reference: ReportRecord) -> str:
    return "validation" if reference.validation else "reference"


@np.errstate(all="ignore")
def applied(
    loaded: Loaded, reference: ReportRecord, settings: Settings, top: int, options: dict[str, Any]
) -> Applied:
    loaded, notes = still_open(loaded)
    loaded = _as_probabilities(loaded) if reference.transform == "sigmoid" else loaded
    loaded = lowest_first(loaded) if reference.lower_is_positive else loaded
    setup, (model,), level = loaded.setup, loaded.setup.models, settings.confidence
    data = loaded.rows
    point, why = _point(data, model, reference, settings)
    flags = flags_at("score", point.threshold)
    flagged, threshold = _count(data, flags), recorded(model, point.threshold)
    keys = sorted(key for key in data.keys if key.startswith(BY_FOLD)) or ["score"]
    bins = [score_bins(reference, replace(model, score=key)) for key in keys]
    drifted = drift_of(data, bins, reference, level)
    checks = {"score-drift": judged_drift(drifted)} | {
        code: structs.replace(check, message=f"On {rows_of(reference)}: {check.message}")
        for code, check in reference.checks.items()
        if check.status == "failed" and (check.voids or check.limits or code in _OF_THE_MODEL)
    }
    if not why:
        checks.pop("default-threshold", None)
    checks = with_accepted(checks, settings.accept)
    reference = structs.replace(reference, checks=with_accepted(reference.checks, settings.accept))
    cut = None if threshold is None else float(threshold)
    expected = expected_of(reference, cut, flagged, data.size.rows, level)
    if codes := voiding(reference):
        expected = unknown(f"{listed(codes)} failed, so the figures that it would rest on are void")
    elif drifted.sign and "score-drift" not in settings.accept:
        expected = unknown("the scores have shifted")
    first = listing(data, model, flags, None, top)
    record = ApplicationRecord(
        version=VERSION,
        task=reference.task,
        positive=reference.positive,
        lower_is_positive=reference.lower_is_positive,
        confidence=level,
        rows=Rows.counted(setup.rows_read, setup.rows_used, setup.left_out),
        text="",
        decision=Decision(
            threshold=threshold,
            flagged=flagged,
            tied_at_cut=point.tied,
            rule=point.rule,
            description=described(point, flagged, model, settings, why),
            capacity=point.capacity,
            next_score=recorded(model, point.next_score),
        ),
        expected=expected,
        checks=checks,
        psi=drifted.record.psi.value if drifted.record else None,
        drift=drifted.record,
        first=tuple(
            Listed(rank=rank, id=name, score=as_threshold(score))
            for rank, name, score in zip(first["rank"], first["id"], first["score"], strict=True)
        ),
        source=setup.source,
        options=options,
        notes=(*notes, *_repeats(data, flags, flagged), *_assumed(reference)),
    )
    rules = (parse_rule(rule, record.task) for rule in settings.require)
    gates = tuple(check_application(record, rule, settings.on_value) for rule in rules)
    text = " ".join(of_list(record, reference, settings, void=bool(codes)))
    return Applied(structs.replace(record, text=text, requirements=gates), data, model, point)


def _assumed(reference: ReportRecord) -> Iterator[str]:
    if rate := as_number(reference.options.get("prevalence")):
        yield f"What to expect rests on a prevalence of {percent(rate, 6, trim=True)}."
    yield from what_it_lacks(reference)


def _repeats(data: Dataset, flags: Any, flagged: int) -> Iterator[str]:
    if data.grouped and flagged and (rows := data.where(flags)).size.groups != rows.stored:
        ids = plural(rows.size.groups or 0, "different id")
        yield f"The {plural(flagged, 'flagged row')} have only {ids}."
