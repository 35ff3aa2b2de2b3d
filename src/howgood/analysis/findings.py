"""Everything that is worked out about one model, before any judgement."""

from dataclasses import dataclass

import numpy as np

from howgood.analysis.calibration import Calibrated, calibrate
from howgood.analysis.curves import Tradeoffs, outline, tradeoffs
from howgood.analysis.error_profile import error_profile
from howgood.analysis.figures import Figures, Job, grounds_besides, wanted_metrics
from howgood.analysis.measuring import measure, refuse_misfits
from howgood.analysis.misses import worst_rows
from howgood.analysis.per_class import class_table
from howgood.analysis.problems import Lead, choose_lead, find_problem
from howgood.analysis.segments import Segments, periods, segments
from howgood.analysis.settings import Settings
from howgood.analysis.unscored import with_unscored
from howgood.data.blocks import Array, column_of
from howgood.data.dataset import Dataset
from howgood.data.rows import Block, Setup
from howgood.records import ClassFigures, ErrorProfile, Miss, Period, Unscored
from howgood.summaries.ranking import Ranking, entries_of


@dataclass
class Findings:
    figures: Figures
    lead: Lead
    segments: Segments
    periods: tuple[Period, ...]
    unscored: Unscored | None
    classes: dict[str, ClassFigures]
    tradeoffs: Tradeoffs | None = None
    calibrated: Calibrated | None = None
    errors: ErrorProfile | None = None
    misses: tuple[Miss, ...] = ()


def analyse(
    data: Dataset, unscored: Dataset | None, setup: Setup, settings: Settings
) -> list[Findings]:
    """Findings for each model. The last one's rows hold the working columns of them all."""
    refuse_misfits(setup.task, settings)
    if settings.problem:
        find_problem(settings.problem, setup.task)
    metrics, measured = wanted_metrics(setup.task, settings), []
    unshown = grounds_besides(setup.task, metrics)
    for model in setup.models:
        job = Job(setup, model, settings, metrics, len(setup.models) > 1, unshown=unshown)
        measured.append(measure(data, job))
        data = measured[-1].data
    lead = choose_lead(measured)
    return [_diagnose(figures, lead, unscored) for figures in measured]


def _diagnose(figures: Figures, lead: Lead, unscored: Dataset | None) -> Findings:
    job = figures.job
    in_full = job.settings.metrics is None
    findings = Findings(
        figures,
        lead,
        segments(figures),
        periods(figures, lead.metric),
        with_unscored(figures, unscored) if unscored else None,
        class_table(figures) if in_full else {},
    )
    if not in_full:
        return findings
    findings.misses = worst_rows(figures)
    if figures.errors:
        findings.errors = error_profile(
            figures.errors, job.settings.confidence, job.setup.weight_unit
        )
    if figures.ranking and job.model.score:
        findings.tradeoffs = tradeoffs(figures)
        if job.model.probabilities:
            cuts = np.array(findings.tradeoffs.curves.threshold, np.float64)
            findings.calibrated = calibrate(
                figures.data, figures.ranking, cuts, job.model.score, column_of("truth")
            )
    if job.model.class_scores and job.model.probabilities:
        findings.calibrated = _calibrate_top_class(figures)
    return findings


def _calibrate_top_class(figures: Figures) -> Calibrated:
    top, choice = figures.job.key("top"), figures.job.key("choice")

    def is_right(block: Block) -> Array:
        found: Array = block[choice] == block["truth"]
        return found

    ranking = Ranking(figures.data, entries_of(top, is_right), traceable=False)
    stops, drawn = outline(ranking, np.zeros(0), [])
    return calibrate(figures.data, ranking, stops.score[drawn], top, is_right)
