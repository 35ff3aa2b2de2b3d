"""A list to act on: what to expect of it, and its first rows."""

from collections.abc import Iterator

from howgood.records import ApplicationRecord
from howgood.render.sections import watching
from howgood.render.sections.base import Section, interval_heading
from howgood.render.sections.columns import columns_used
from howgood.wording import (
    as_counts,
    figures,
    likely,
    number,
    plural,
    quoted,
    threshold_text,
    whole,
)

TITLES = {"precision": "Precision", "recall": "Recall", "cases": "Real cases among them"}


def of_list(found: ApplicationRecord, everything: bool) -> Iterator[Section]:
    rows = [
        [TITLES[name], *(as_counts(each) if name == "cases" else figures(each, share=True))]
        for name, each in found.expected.items()
        if name in TITLES and each.value is not None
    ]
    if rows:
        header = ["Expected of the list", "Value", interval_heading(found), "At random"]
        unscored = "no prediction" in found.rows.left_out_by_cause
        note = "Recall leaves out the rows with no score, whose cases the list cannot reach."
        yield Section(header=header, rows=rows, footnotes=[note * unscored])
    if found.first:
        scores = [float(each.score) for each in found.first]
        rows = [
            [
                whole(each.rank),
                each.id,
                number(score) if abs(score) < 1e300 else threshold_text(score),
            ]
            for each, score in zip(found.first, scores, strict=True)
        ]
        more = (found.decision.flagged or 0) > len(rows)
        note = f"These are the first {whole(len(rows))}; --flagged writes the whole list." * more
        header = ["Rank", "Id", "Score"]
        yield Section(
            header=header,
            rows=rows,
            text_columns=2,
            footnotes=[note],
            caption="Top of the list",
            kind="ranking",
        )
    lines = [*_trained(found)]
    if (drift := found.checks["score-drift"]).status != "failed":
        lines.append(drift.message)
    if lines:
        yield Section(lines=lines)
    if everything:
        yield from watching.drift(found)


def _trained(found: ApplicationRecord) -> Iterator[str]:
    if (report := found.validation) and (how := report.validation):
        area = report.metrics["roc_auc"]
        ranked = "" if area.value is None else f", ROC-AUC is {likely(area, share=False)}"
        yield (
            f"The model {quoted(how.model)} has {plural(len(how.features), 'feature')}, and was "
            f"fitted on all the training rows. It was validated by {how.scheme}; on the "
            f"{plural(report.rows.used, 'held-out row')}{ranked}. {columns_used(report.source)}"
        )
        yield from (*report.source.notes, *report.notes)
