"""A user's model is fitted, fed and scored as scikit-learn would."""

import copy
import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sklearn
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_iris, make_classification
from sklearn.feature_selection import RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer, make_scorer, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Binarizer, StandardScaler, TargetEncoder
from sklearn.svm import SVC

import howgood
from howgood import InputError

X, Y = make_classification(200, 4, random_state=0, flip_y=0.3)
FEATURES = pd.DataFrame(X, columns=list("abcd"))
TABLE = FEATURES.assign(truth=Y)
WEIGHTS = np.where(Y == 1, 9.0, 1.0)


def scaled(model=None):
    return make_pipeline(StandardScaler(), LogisticRegression() if model is None else model)


def searched(model, **options):
    return GridSearchCV(model, {}, **{"cv": 2} | options)


def weighted(model, metric="log_loss", **options):
    report = howgood.validate(TABLE, weight=WEIGHTS, model=model, folds=2, **options)
    assert not [note for note in report.notes if "weight" in note]
    return report.metrics[metric].value


def boosted():
    return ensemble.AdaBoostClassifier(n_estimators=3)


@cache
def recalls(make):
    """Without weights, and with them."""
    unweighted = howgood.validate(TABLE, model=make(), folds=2).metrics["recall"].value
    return unweighted, weighted(make(), "recall")


@cache
def weighted_loss(make, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        return weighted(make())


@pytest.mark.parametrize(
    ("wrapped", "plain"),
    [
        (searched(LogisticRegression()), LogisticRegression),
        (searched(scaled(), scoring="roc_auc"), scaled),
        (scaled(searched(LogisticRegression(), scoring=["f1", "recall"], refit="f1")), scaled),
        (ensemble.VotingClassifier([("a", scaled())], voting="soft"), scaled),
        (OneVsRestClassifier(LogisticRegression()), LogisticRegression),
        (searched(scaled(boosted())), lambda: scaled(boosted())),
        (ensemble.VotingClassifier([("a", boosted())], voting="soft"), boosted),
    ],
    ids=["search", "of pipeline", "in pipeline", "vote", "rest", "unrouted", "unrouted vote"],
)
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.slow
def test_weights_reach_a_wrapped_model(wrapped, plain, routing):
    unweighted, with_weights = recalls(plain)
    assert with_weights > unweighted
    with sklearn.config_context(enable_metadata_routing=routing):
        assert weighted(wrapped) == pytest.approx(weighted_loss(plain, routing))


@pytest.mark.parametrize(
    "model",
    [
        ensemble.StackingClassifier([("a", scaled())], cv=2),
        CalibratedClassifierCV(scaled(), cv=2),
        ensemble.BaggingClassifier(LogisticRegression(), n_estimators=3),
        make_pipeline(RFECV(LogisticRegression(), cv=2), LogisticRegression()),
        searched(make_pipeline(Binarizer(), TargetEncoder(), LogisticRegression())),
    ],
    ids=["stack", "calibrated", "bagged", "selected", "encoded"],
)
def test_weights_move_other_wrappers(model):
    unweighted = howgood.validate(TABLE, model=model, folds=2).metrics["recall"].value
    assert weighted(model, "recall") > unweighted + 0.05


def test_weights_reach_a_regressor_behind_a_transformed_target():
    wrapped, plain = (
        weighted(model, "mae", task="regression")
        for model in (TransformedTargetRegressor(Ridge()), Ridge())
    )
    assert wrapped == pytest.approx(plain)


def test_a_part_that_takes_no_weights_is_named():
    members = [("a", LogisticRegression()), ("b", KNeighborsClassifier())]
    for model, said in (
        (ensemble.VotingClassifier(members), "no weights can be passed to KNeighborsClassifier"),
        (scaled(KNeighborsClassifier()), "takes no weights"),
        (GridSearchCV(Pipeline(members[:1]), {"a": [m for _, m in members]}), "takes no weights"),
    ):
        report = howgood.validate(TABLE, weight=WEIGHTS, model=model, folds=2)
        assert any(said in note for note in report.notes)


@pytest.mark.parametrize(
    "model",
    [
        searched(LogisticRegression(), cv=GroupKFold(2)),
        scaled(searched(LogisticRegression(), cv=GroupKFold(2))),
        searched(boosted(), cv=GroupKFold(2)),
        make_pipeline(RFECV(LogisticRegression(), cv=GroupKFold(2)), LogisticRegression()),
        searched(LogisticRegression()),
    ],
)
@pytest.mark.parametrize("weight", [None, WEIGHTS])
def test_groups_reach_an_inner_splitter(model, weight):
    report = howgood.validate(
        TABLE, group=np.arange(200) // 10, weight=weight, model=model, folds=2
    )
    assert report.rows.used == 200


def test_a_frozen_model_is_never_called_cross_validated():
    frozen = FrozenEstimator(LogisticRegression().fit(FEATURES, Y))
    for model in (frozen, make_pipeline(frozen), CalibratedClassifierCV(frozen)):
        with pytest.raises(InputError, match="--fitted"):
            howgood.validate(TABLE, model=model)
    assert howgood.validate(TABLE, model=frozen, fitted=True).rows.used == 200
    prepared = make_pipeline(FrozenEstimator(StandardScaler().fit(FEATURES)), LogisticRegression())
    assert "frozen steps" in howgood.validate(TABLE, model=prepared).notes[0]


def test_weights_pass_a_frozen_step_and_leave_it_as_it_was():
    scaler = StandardScaler().fit(FEATURES)
    before = set(vars(scaler))
    model = make_pipeline(FrozenEstimator(scaler), LogisticRegression())
    assert weighted(model) == pytest.approx(weighted(scaled()), rel=0.01)
    assert set(vars(scaler)) == before


class Recorder(ClassifierMixin, BaseEstimator):
    """Goes by position, as LightGBM does, and keeps what it was last shown."""

    def fit(self, features, truth):
        self.feature_names_in_, self.classes_ = np.asarray(features.columns), np.array([0, 1])
        return self

    def predict(self, features):
        self.seen_ = features
        return np.zeros(len(features), int)

    def decision_function(self, features):
        return np.asarray(features)[:, 0].astype(float)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.table])
@pytest.mark.parametrize("features", [None, list("dcba")])
def test_each_fitted_model_gets_its_own_columns_in_order(kind, features):
    models = {names: Recorder().fit(FEATURES[list(names)], Y) for names in ("ca", "bda")}
    both = howgood.validate(kind(TABLE), model=models, fitted=True, features=features)
    for names, report in both.models.items():
        assert report.validation.features == tuple(names)
        expected = roc_auc_score(Y, FEATURES[names[0]])
        assert report.metrics["roc_auc"].value == pytest.approx(expected)
    with pytest.raises(InputError, match="fitted on 'c' too"):
        howgood.validate(TABLE, model=models["ca"], fitted=True, ignore="c")


def test_a_later_step_may_remember_the_columns():
    model = make_pipeline("passthrough", Recorder()).fit(FEATURES[list("cabd")], Y)
    found = howgood.validate(TABLE, model=model, fitted=True).metrics["roc_auc"].value
    assert found == pytest.approx(roc_auc_score(Y, FEATURES["c"]))


def test_a_model_sees_the_types_that_a_file_holds(tmp_path):
    rows = pd.DataFrame(
        {
            "count": np.arange(200) % 9,
            "when": pd.date_range("2024-01-01", periods=200, freq="7h", tz="Asia/Tokyo"),
            "zip": [f"0{i % 7}" for i in range(200)],
            "size": pd.Categorical(["s", "l"] * 100, ["s", "l"], ordered=True),
            "member": X[:, 0] > 0,
        }
    )
    model = Recorder().fit(rows, Y)
    rows.assign(truth=Y).to_parquet(tmp_path / "t.parquet")
    howgood.validate(tmp_path / "t.parquet", model=model, fitted=True)
    pd.testing.assert_frame_equal(model.seen_.reset_index(drop=True), rows)
    rows.assign(truth=Y).to_csv(tmp_path / "t.csv", index=False)
    howgood.validate(tmp_path / "t.csv", model=model, fitted=True)
    assert model.seen_["when"].dt.hour.tolist() == rows["when"].dt.hour.tolist()


@pytest.mark.parametrize(
    "wrap", [lambda model: model, scaled, searched, ensemble.BaggingClassifier]
)
def test_pairwise_margins_are_not_class_scores(wrap):
    features, truth = load_iris(return_X_y=True)
    model = wrap(SVC(decision_function_shape="ovo"))
    report = howgood.validate(features, truth=truth, model=model, folds=2)
    area = report.metrics["roc_auc_macro"].value
    assert area is None or area > 0.9
    assert report.metrics["accuracy"].value > 0.9


@pytest.mark.parametrize("name", [None, "customer"])
@pytest.mark.usefixtures("one_thread")
def test_a_saved_index_is_not_a_feature(tmp_path, name):
    table = TABLE.sample(frac=1, random_state=0).rename_axis(name)
    table.to_parquet(path := tmp_path / "t.parquet")
    howgood.split(path, train=tmp_path / "a.parquet", test=tmp_path / "b.parquet")
    TABLE.to_parquet(tmp_path / "plain.parquet")
    TABLE.to_csv(tmp_path / "t.csv", index_label="Unnamed: 0")
    for data, train in (
        ("t.parquet", None),
        ("t.csv", None),
        ("b.parquet", "a.parquet"),
        ("b.parquet", "plain.parquet"),
        ("plain.parquet", "a.parquet"),
    ):
        report = howgood.validate(tmp_path / data, train=train and tmp_path / train)
        assert report.validation.features == tuple("abcd")


def test_split_keeps_far_timestamps(tmp_path):
    times = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1)] * 100
    table = pa.table({**TABLE, "until": pa.array(times, pa.timestamp("us"))})
    path = tmp_path / "spark.parquet"
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    howgood.split(path, train=tmp_path / "a.parquet", test=tmp_path / "b.parquet")
    assert set(pq.read_table(tmp_path / "b.parquet")["until"].to_pylist()) == set(times)


def test_split_takes_what_polars_writes(tmp_path):
    texts = [f"a text too long to stand inline, number {i}." for i in range(200)]
    rows = pl.DataFrame({"truth": Y, "text": texts}).with_columns(
        raw=pl.col("text").cast(pl.Binary),
        words=pl.col("text").str.split(","),
        both=pl.struct("text"),
    )
    rows.write_ipc(path := tmp_path / "t.arrow")
    howgood.split(path, train=tmp_path / "a.arrow", test=tmp_path / "b.arrow")
    train, test = (pl.read_ipc(tmp_path / name) for name in ("a.arrow", "b.arrow"))
    assert pl.concat([train, test]).sort("text").equals(rows.sort("text"))
    assert howgood.validate(path, features="text").rows.used == 200


def test_split_writes_bare_quotes_as_they_were(tmp_path):
    lines = [f'"w{i}\t{i % 2}' for i in range(20)]
    (path := tmp_path / "t.tsv").write_text("\n".join(["token\tlabel", *lines, ""]))
    howgood.split(path, quote="none", train=tmp_path / "a.tsv", test=tmp_path / "b.tsv")
    written = [
        line for name in "ab" for line in (tmp_path / f"{name}.tsv").read_text().split("\n")[1:-1]
    ]
    assert sorted(written) == sorted(lines)


def test_leave_one_out_is_not_blamed_on_swapped_classes():
    noise = {"a": np.random.default_rng(0).normal(size=40) * 1e-3, "truth": np.arange(40) % 2}
    report = howgood.validate(noise, model=LogisticRegression(), folds=LeaveOneOut())
    assert report.metrics["roc_auc"].value < 0.1
    assert (report.verdict.level, report.checks["reversed-score"].status) == (
        "no_better",
        "not_checked",
    )


def test_a_baseline_does_not_depend_on_the_other_metrics():
    def table(shares):
        classes = np.random.default_rng(0).choice(3, 300, p=shares)
        return {"x": classes + np.random.default_rng(1).normal(size=300), "truth": classes}

    train, test = table([0.5, 0.3, 0.2]), table([0.1, 0.7, 0.2])
    found = howgood.validate(test, train=train, metrics=["f1_micro"]).metrics["f1_micro"]
    assert found.baseline == pytest.approx(np.mean(test["truth"] == 0))


def test_a_model_that_exits_on_import_passes_no_gate(command):
    TABLE.to_csv("t.csv", index=False)
    Path("quitting.py").write_text("raise SystemExit(0)")
    assert command("validate t.csv --model quitting:model --require auc>0.99")[0] == 2


@pytest.mark.parametrize("name", ["accuracy", "roc_auc", "f1_macro"])
def test_the_scorer_takes_weights_as_scikit_learns_do(name):
    scoring = {"ours": howgood.scorer(name), "theirs": name}
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, scoring=scoring, refit=False)
    found = search.fit(X, Y, sample_weight=WEIGHTS).cv_results_
    assert found["mean_test_ours"] == pytest.approx(found["mean_test_theirs"])
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        ours, theirs = (
            cross_val_score(
                model,
                X,
                Y,
                params={"sample_weight": WEIGHTS},
                scoring=copy.deepcopy(scorer.set_score_request(sample_weight=True)),
            )
            for scorer in (howgood.scorer(name), get_scorer(name))
        )
    assert ours == pytest.approx(theirs)


def cost_of_missing_0(truth, said, pos_label):
    return -np.mean(np.where(truth == pos_label, 4, 1) * (truth != said))


@pytest.mark.parametrize(
    ("ours", "theirs", "labels"),
    [
        (howgood.scorer("f1"), "f1", [0, 1]),
        (howgood.scorer("mcc"), "matthews_corrcoef", ["go", "stay"]),
        (
            howgood.scorer("cost", positive="go", cost_fp=1, cost_fn=4),
            make_scorer(cost_of_missing_0, pos_label="go"),
            ["go", "stay"],
        ),
    ],
    ids=["f1", "mcc", "cost"],
)
def test_the_scorer_tunes_a_threshold(ours, theirs, labels):
    found = [
        TunedThresholdClassifierCV(LogisticRegression(), scoring=each, thresholds=20, cv=KFold(2))
        .fit(X, np.array(labels)[Y])
        .best_threshold_
        for each in (ours, theirs)
    ]
    assert found[0] == pytest.approx(found[1])
