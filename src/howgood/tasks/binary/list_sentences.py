"""The sentences that say what a list holds, and what to expect of it."""

from collections.abc import Iterator

from howgood.engine.drift import rows_of
from howgood.engine.settings import Settings
from howgood.records import ApplicationRecord, ReportRecord
from howgood.wording import as_counts, likely, percent, plural, whole

_LEVELS = {"no_better": "was no better than", "inconclusive": "did not clearly beat"}


def of_list(
    found: ApplicationRecord, reference: ReportRecord, settings: Settings, *, void: bool
) -> Iterator[str]:
    decision, cases, recall = found.decision, found.expected["cases"], found.expected["recall"]
    source = rows_of(reference)
    noun = "real cases" if settings.case == "cases" else settings.case
    unscored = found.rows.left_out_by_cause.get("no prediction", 0)
    if void:
        finding = next(check.finding for check in found.checks.values() if check.voids)
        yield f"Do not trust this list. On {source}, a check failed: {finding}"
    yield decision.description
    if decision.tied_at_cut and decision.capacity:
        spare = plural(decision.capacity - (decision.flagged or 0), "place")
        yield (
            f"That leaves {spare} spare, as the next {whole(decision.tied_at_cut)} rows are tied; "
            "the list has them too, marked."
        )
    if cases.value is not None:
        value, ends, by_chance = as_counts(cases)
        yield (
            f"If these rows behave like {source}, expect about {value} of them to be {noun} "
            f"(likely {ends}), against {by_chance} among as many at random."
        )
    elif decision.flagged and not void:
        yield f"What to expect of them is not known, because {cases.reason}."
    if recall.value is not None:
        scored = " with a score" * bool(unscored)
        yield f"That would be {likely(recall, share=True)} of all the {noun}{scored}."
    if not void and (how := _LEVELS.get(reference.verdict.level)):
        yield f"On {source}, the model {how} its baseline."
    if unscored:
        share = percent(unscored / (unscored + found.rows.used))
        have = "has" if unscored == 1 else "have"
        yield f"{plural(unscored, 'row')} ({share}) {have} no score, and so no place on the list."
