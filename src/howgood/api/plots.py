"""The page's charts on Matplotlib axes.

Each method draws on `ax`, or on a new pyplot figure, and returns the axes. One that does not
apply to the report raises InputError, and draws nothing.
"""

from dataclasses import dataclass

from matplotlib.axes import Axes

from howgood.records import ApplicationRecord, ComparisonRecord, ReportRecord
from howgood.render.charts import breakdowns, comparison, time, watching
from howgood.render.drawing import draw
from howgood.tasks.binary import fairness_views, ranking_charts, score_charts
from howgood.tasks.classification import confusions
from howgood.tasks.classification import views as classes
from howgood.tasks.forecast import charts as forecasts
from howgood.tasks.multilabel.views import by_tag
from howgood.tasks.outcome import views as outcomes
from howgood.tasks.regression import views as amounts
from howgood.tasks.retrieval import views as results

_MOST = 50


@dataclass(frozen=True, repr=False)
class ReportPlots:
    """Charts of one model, such as `report.plot.roc()`."""

    _report: ReportRecord

    def confusion(self, ax: Axes | None = None) -> Axes:
        """The confusion matrix; past 50 classes, the weakest and what they are taken for."""
        return draw(confusions.matrix(self._report, _MOST), ax)

    def classes(self, ax: Axes | None = None, *, metric: str = "recall") -> Axes:
        """Each class's recall, precision or f1."""
        return draw(confusions.by_class(self._report, metric, _MOST), ax)

    def roc(self, ax: Axes | None = None) -> Axes:
        """Recall against the false positive rate."""
        return draw(ranking_charts.roc(self._report), ax)

    def precision_recall(self, ax: Axes | None = None) -> Axes:
        """Precision against recall."""
        return draw(ranking_charts.precision_recall(self._report), ax)

    def gain(self, ax: Axes | None = None) -> Axes:
        """Recall against the share of the rows flagged."""
        return draw(ranking_charts.gain(self._report), ax)

    def thresholds(self, ax: Axes | None = None) -> Axes:
        """Precision and recall at each threshold."""
        return draw(score_charts.thresholds(self._report), ax)

    def cost(self, ax: Axes | None = None) -> Axes:
        """The total cost at each threshold."""
        return draw(score_charts.cost(self._report), ax)

    def scores(self, ax: Axes | None = None) -> Axes:
        """Where each class's scores fall."""
        return draw(score_charts.scores(self._report), ax)

    def calibration(self, ax: Axes | None = None) -> Axes:
        """What happened against the probability given."""
        return draw(classes.calibration(self._report), ax)

    def predicted_actual(self, ax: Axes | None = None) -> Axes:
        """A regression's truths against its predictions."""
        return draw(amounts.predicted_actual(self._report), ax)

    def errors(self, ax: Axes | None = None) -> Axes:
        """A histogram of a regression's errors."""
        return draw(amounts.errors(self._report), ax)

    def bias(self, ax: Axes | None = None) -> Axes:
        """A regression's mean error by the size of the prediction."""
        return draw(amounts.bias(self._report), ax)

    def misses(self, ax: Axes | None = None) -> Axes:
        """A regression's largest residuals."""
        return draw(amounts.misses(self._report, _MOST), ax)

    def forecast(self, ax: Axes | None = None, *, series: str | None = None) -> Axes:
        """Truth, forecast and baseline over time, for the largest series or, by name, the worst."""
        return draw(forecasts.over_time(self._report, series), ax)

    def horizons(self, ax: Axes | None = None) -> Axes:
        """A forecast's lead metric, by how far ahead it was made."""
        return draw(forecasts.by_horizon(self._report), ax)

    def series(self, ax: Axes | None = None) -> Axes:
        """A forecast's series, ranked by their gain over the baseline."""
        return draw(forecasts.by_series(self._report, _MOST), ax)

    def examples(self, ax: Axes | None = None) -> Axes:
        """How the examples' outcomes are spread."""
        return draw(outcomes.examples(self._report), ax)

    def tries(self, ax: Axes | None = None) -> Axes:
        """Pass@K as K grows."""
        return draw(outcomes.tries(self._report), ax)

    def judge(self, ax: Axes | None = None) -> Axes:
        """The mean outcome by a judge, by the checked rows, and by both."""
        return draw(outcomes.judge(self._report), ax)

    def tags(self, ax: Axes | None = None, *, metric: str = "f1") -> Axes:
        """Each tag's f1, precision, recall or roc_auc, the lowest first."""
        return draw(by_tag(self._report, metric, _MOST), ax)

    def queries(self, ax: Axes | None = None) -> Axes:
        """How the queries' values of the lead metric are spread."""
        return draw(results.queries(self._report), ax)

    def depths(self, ax: Axes | None = None) -> Axes:
        """Recall@K as K grows."""
        return draw(results.depths(self._report), ax)

    def segments(
        self, ax: Axes | None = None, *, by: str | None = None, metric: str | None = None
    ) -> Axes:
        """A metric (the lead, unless named) by a column (the first, unless named)."""
        return draw(breakdowns.segments(self._report, by, metric, _MOST), ax)

    def protected(
        self, ax: Axes | None = None, *, by: str | None = None, rate: str = "flag_rate"
    ) -> Axes:
        """A rate, such as recall or false_positive_rate, in each group of a protected column."""
        return draw(fairness_views.by_group(self._report, by, rate, _MOST), ax)

    def changes(self, ax: Axes | None = None) -> Axes:
        """The headline metrics' changes since the reference."""
        return draw(watching.changes(self._report), ax)

    def drift(self, ax: Axes | None = None) -> Axes:
        """Where the outputs fall, beside the reference's."""
        return draw(watching.drift(self._report), ax)

    def trend(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """The lead metric, or a regression's bias, in each period."""
        return draw(time.trend(self._report, metric), ax)

    def folds(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """A metric on each fold's held-out and training rows."""
        return draw(breakdowns.folds(self._report, metric, _MOST), ax)


@dataclass(frozen=True, repr=False)
class ApplicationPlots:
    _application: ApplicationRecord

    def drift(self, ax: Axes | None = None) -> Axes:
        """Where the new scores fall, beside the reference's."""
        return draw(watching.drift(self._application), ax)


@dataclass(frozen=True, repr=False)
class ComparisonPlots:
    """Charts of several models. Lines are for the best six on the lead metric."""

    _comparison: ComparisonRecord

    def models(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """Each model's value of a metric (the lead, unless named)."""
        return draw(comparison.models(self._comparison, metric, _MOST), ax)

    def differences(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """Each pair's difference in a metric (the lead, unless named), with its interval."""
        return draw(comparison.differences(self._comparison, metric, _MOST, every_pair=True), ax)

    def roc(self, ax: Axes | None = None) -> Axes:
        """The ROC curves, overlaid."""
        return draw(ranking_charts.rocs(self._comparison), ax)

    def precision_recall(self, ax: Axes | None = None) -> Axes:
        """The precision-recall curves, overlaid."""
        return draw(ranking_charts.precision_recalls(self._comparison), ax)

    def gain(self, ax: Axes | None = None) -> Axes:
        """The gain curves, overlaid."""
        return draw(ranking_charts.gains(self._comparison), ax)

    def horizons(self, ax: Axes | None = None) -> Axes:
        """Each forecast's lead metric, by how far ahead it was made."""
        return draw(forecasts.models_by_horizon(self._comparison), ax)

    def segments(
        self, ax: Axes | None = None, *, by: str | None = None, metric: str | None = None
    ) -> Axes:
        """Each model's metric in each segment."""
        return draw(comparison.segments(self._comparison, by, metric, _MOST), ax)

    def trend(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """Each model's lead metric, or its bias, in each period."""
        return draw(comparison.trend(self._comparison, metric), ax)

    def folds(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """Each model's metric on each fold's held-out and training rows."""
        return draw(comparison.folds(self._comparison, metric, _MOST), ax)
