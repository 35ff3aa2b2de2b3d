"""One folder for each kind of prediction. Importing this makes them known to the machinery."""

from howgood.engine import checks, segment_checks
from howgood.engine.catalog import add_task
from howgood.engine.check import add_checks
from howgood.render.views import VIEWS
from howgood.tasks.binary.checks import default_threshold, score_is_confidence
from howgood.tasks.binary.task import Binary
from howgood.tasks.binary.views import BinaryViews
from howgood.tasks.classification import checks as of_classes
from howgood.tasks.forecast import checks as of_forecasts
from howgood.tasks.forecast.task import Forecasting
from howgood.tasks.forecast.views import ForecastViews
from howgood.tasks.multiclass.checks import reversed_score
from howgood.tasks.multiclass.task import Multiclass
from howgood.tasks.multiclass.views import MulticlassViews
from howgood.tasks.multilabel import checks as of_tags
from howgood.tasks.multilabel.task import Multilabel
from howgood.tasks.multilabel.views import MultilabelViews
from howgood.tasks.outcome import checks as of_outcomes
from howgood.tasks.outcome.task import Outcome
from howgood.tasks.outcome.views import OutcomeViews
from howgood.tasks.regression.checks import band_is_off, big_misses, crossed_quantiles
from howgood.tasks.regression.scale import off_scale
from howgood.tasks.regression.task import Regression
from howgood.tasks.regression.views import RegressionViews
from howgood.tasks.retrieval import checks as of_queries
from howgood.tasks.retrieval.task import Retrieving
from howgood.tasks.retrieval.views import RetrievalViews

VIEWS[add_task(Binary)] = BinaryViews()
VIEWS[add_task(Multiclass)] = MulticlassViews()
VIEWS[add_task(Regression)] = RegressionViews()
VIEWS[add_task(Forecasting)] = ForecastViews()
VIEWS[add_task(Outcome)] = OutcomeViews()
VIEWS[add_task(Multilabel)] = MultilabelViews()
VIEWS[add_task(Retrieving)] = RetrievalViews()

# In the order that reports list them.
add_checks(
    score_is_confidence,
    reversed_score.or_else(of_tags.reversed_tags).or_else(of_queries.reversed_results),
    of_classes.labels_as_scores,
    checks.constant_score,
    default_threshold.or_else(of_tags.default_threshold_of_tags),
    of_classes.accuracy_trap,
    checks.few_cases,
    checks.missing_rows,
    checks.too_good,
    off_scale,
    big_misses,
    of_classes.miscalibrated.or_else(band_is_off),
    crossed_quantiles,
    of_forecasts.unknown_horizon,
    of_forecasts.weak_baseline,
    of_forecasts.few_cutoffs,
    of_outcomes.checked_rows,
    of_outcomes.uneven_trials,
    of_queries.unjudged_results,
    of_queries.tied_scores,
    of_queries.short_lists,
    segment_checks.weak_segment,
    segment_checks.weak_period,
    segment_checks.pooled_segments,
    checks.score_drift,
)
