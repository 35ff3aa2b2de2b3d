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
from howgood.tasks.regression.checks import band_is_off, big_misses, crossed_quantiles
from howgood.tasks.regression.scale import off_scale
from howgood.tasks.regression.task import Regression
from howgood.tasks.regression.views import RegressionViews

VIEWS[add_task(Binary)] = BinaryViews()
VIEWS[add_task(Multiclass)] = MulticlassViews()
VIEWS[add_task(Regression)] = RegressionViews()
VIEWS[add_task(Forecasting)] = ForecastViews()

# In the order that reports list them.
add_checks(
    score_is_confidence,
    reversed_score,
    of_classes.labels_as_scores,
    checks.constant_score,
    default_threshold,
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
    segment_checks.weak_segment,
    segment_checks.weak_period,
    segment_checks.pooled_segments,
    checks.score_drift,
)
