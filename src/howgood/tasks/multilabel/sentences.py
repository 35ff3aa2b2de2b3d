"""What a verdict says of the tags: how many are found, the weakest, and any without positives."""

import numpy as np

from howgood.engine.task import Evaluation
from howgood.tasks.multilabel.each_tag import weakest_first
from howgood.tasks.multilabel.summary import Tagged
from howgood.wording import likely, listed, number, plural, quoted, whole


def without_positives(summary: Tagged) -> tuple[str, ...]:
    return tuple(summary.labels[k] for k in np.flatnonzero(summary.actual[0] == 0))


def of_tags(found: Evaluation[Tagged], lead: str, room: int) -> list[str]:
    sentences = [_found_and_right(found), _weakest(found, lead)]
    if names := [*map(quoted, without_positives(found.summary))]:
        they = "they have" if names[1:] else "it has"
        sentences.append(f"No row truly has {listed(names, 3)}, so {they} no recall to measure.")
    return [*filter(None, sentences)]


def _found_and_right(found: Evaluation[Tagged]) -> str:
    recall, precision = (
        likely(found.measures[name].estimate(found.task.settings.confidence), share=True)
        if name in found.task.shown and found.measures[name].value is not None
        else ""
        for name in ("recall_micro", "precision_micro")
    )
    right = f", and {precision} of those that it gives are right" * bool(precision)
    return recall and f"It finds {recall} of the true tags{right}."


def _weakest(found: Evaluation[Tagged], lead: str) -> str:
    summary = found.summary
    labels, rows = summary.labels, summary.actual[0]
    if not (summary.predicted and found.task.at_the_cut(lead)):
        by_tag = summary.ranked.by_tag if summary.ranked else {}
        if len({round(each.roc, 12) for each in by_tag.values()}) < 2:
            return ""
        k = min(by_tag, key=lambda k: round(by_tag[k].roc, 12))
        area = f"{number(by_tag[k].roc, 2)}, with {plural(rows[k], 'true row')}"
        return f"No tag has a lower ROC-AUC than {quoted(labels[k])}: {area}."
    counts, k = summary.predicted.rows, weakest_first(summary.predicted)[0]
    hits, wrong = counts.hits[k], counts.predicted[k] - counts.hits[k]
    if (true := int(np.count_nonzero(rows))) < 2 or not (wrong or hits < rows[k]):
        return ""
    if (never := int(np.count_nonzero((rows > 0) & (counts.hits == 0)))) > 1:
        return (
            f"It never finds {whole(never)} of the {whole(true)} true tags; the "
            f"commonest of those is {quoted(labels[k])}, with {plural(rows[k], 'row')}."
        )
    return (
        f"No tag has a lower F1 than {quoted(labels[k])}, which it finds in {whole(hits)} of "
        f"{plural(rows[k], 'row')} and wrongly gives to {whole(wrong)}."
    )
