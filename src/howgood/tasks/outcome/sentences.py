"""What a verdict says of the examples, their trials and their judge."""

from howgood.engine.task import Evaluation
from howgood.tasks.outcome.arranging import EXAMPLES
from howgood.tasks.outcome.summary import Examples
from howgood.wording import figures, plural, whole


def trials_in_words(fewest: int, most: int) -> str:
    return f"{whole(most)} trials" if fewest == most else f"{whole(fewest)} to {whole(most)} trials"


def of_outcomes(found: Evaluation[Examples], lead: str, room: int) -> list[str]:
    summary, level = found.summary, found.task.settings.confidence
    (fewest, most), checked = summary.trials, summary.checked
    examples = EXAMPLES.counted(found.data.size.rows)
    if most > 1:
        examples += f", each counted once over its {trials_in_words(fewest, most)}"
    if checked and checked.rows:
        marks = figures(summary.as_marked.estimate(level), share=False)[0]
        return [
            f"That rests on a judge's marks of {examples}, corrected by the truth of "
            f"{plural(checked.rows, 'checked row')}.",
            f"The judge alone says {marks}: of the checked rows it marks {whole(checked.too_high)} "
            f"too high and {whole(checked.too_low)} too low.",
        ]
    is_rate = (
        lead == "mean" and summary.scale.pass_or_fail and found.measures[lead].value is not None
    )
    sentences = [f"That is {'its pass rate' if is_rate else 'measured'} on {examples}."]
    if not (found.rule or found.task.given_baselines or found.task.paired):
        sentences.append("Whether that is good depends on what else would score: see --baseline.")
    return sentences
