"""The Matplotlib plots."""

import subprocess
import sys
from contextlib import suppress

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from render.samples import MARKED_UP, sample

import howgood

OF_SCORES = {"roc", "precision_recall", "gain", "thresholds", "scores", "calibration"}
OF_LABELS = {"confusion", "classes"}
OVER = {"segments", "trend"}
APPLY = {
    "binary": OF_SCORES | OF_LABELS | OVER,
    "costs": OF_SCORES | OF_LABELS | {"cost"},
    "no cases": OF_LABELS | {"scores", "calibration"},
    "few metrics": {"confusion"},
    "multiclass": OF_LABELS,
    "regression": OVER | {"predicted_actual", "errors", "bias", "misses"},
    "forecast": {
        "trend",
        "predicted_actual",
        "errors",
        "bias",
        "misses",
        "forecast",
        "horizons",
        "series",
    },
    "two forecasts": {"models", "differences", "trend", "horizons"},
    "validated": OF_SCORES | OF_LABELS | {"folds"},
    "validated models": {"models", "differences", "roc", "precision_recall", "gain", "folds"},
    "comparison": OVER | {"models", "differences", "roc", "precision_recall", "gain"},
}


def axes():
    figure = Figure(dpi=30)
    FigureCanvasAgg(figure)
    return figure.subplots()


def drawn(kind):
    plots, found, ax = sample(kind).plot, {}, axes()
    for name in (name for name in dir(plots) if not name.startswith("_")):
        with suppress(howgood.InputError):
            found[name] = getattr(plots, name)(ax)
        assert ax.has_data() == (name in found)
        if name in found:
            assert found[name] is ax
            ax = axes()
    return found


@pytest.mark.parametrize("kind", APPLY)
def test_the_plots_that_apply_draw_and_the_rest_refuse(kind):
    assert set(drawn(kind)) == APPLY[kind]


@pytest.mark.parametrize(
    ("kind", "name", "why"),
    [
        ("regression", "roc", "needs two classes"),
        ("labels", "roc", "no scores"),
        ("few metrics", "roc", "--metrics"),
        ("only cases", "roc", "no negative rows"),
        ("binary", "cost", "--cost-fp"),
        ("binary", "errors", "needs a regression"),
        ("costs", "segments", "--by"),
        ("no cut", "confusion", "--threshold"),
    ],
)
def test_a_refusal_says_why(kind, name, why):
    with pytest.raises(howgood.InputError, match=why):
        getattr(sample(kind).plot, name)()


def test_an_unknown_column_gets_a_suggestion():
    with pytest.raises(howgood.InputError, match="Did you mean 'plan'"):
        sample("binary").plot.segments(by="plans")


def test_the_roc_line_holds_the_reports_points():
    report = sample("binary")
    line = next(line for line in report.plot.roc(axes()).lines if line.get_label() == report.name)
    assert list(line.get_xdata()) == [0, *report.curves.false_positive_rate]
    assert list(line.get_ydata()) == [0, *report.curves.recall]


@pytest.mark.parametrize("kind", [kind for kind in MARKED_UP if kind != "marked-up list"])
def test_dollar_signs_are_not_read_as_mathematics(kind):
    holding = 0
    for ax in drawn(kind).values():
        if any("$" in text.get_text() for text in ax.findobj(Text)):
            ax.figure.canvas.draw()  # raises if the label is parsed
            holding += 1
    assert holding


def test_two_reports_share_axes_and_a_legend():
    result, ax = (
        howgood.compare(
            truth=[0, 1, 0, 1], score={"_new": [0.1, 0.9, 0.2, 0.8], "old": [0.5, 0.4, 0.1, 0.7]}
        ),
        axes(),
    )
    for report in result.models.values():
        report.plot.roc(ax)
    colours = {line.get_label(): line.get_color() for line in ax.lines}
    assert colours["_new"] != colours["old"]
    assert {"_new", "old"} <= {text.get_text() for text in ax.get_legend().get_texts()}


def test_importing_and_plotting_change_no_global_state():
    script = """
import sys, matplotlib, howgood
matplotlib.use("agg")
before = dict(matplotlib.rcParams)
plots = howgood.evaluate(truth=[0, 1, 1], score=[0.1, 0.9, 0.4]).plot
assert "matplotlib.pyplot" not in sys.modules
assert plots.roc().figure.number == 1
assert dict(matplotlib.rcParams) == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)
