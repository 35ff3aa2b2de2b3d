"""No figure rests on the wrong column."""

import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support import amount_rows, binary_rows, class_rows

import howgood
from howgood import InputError
from howgood.cli import main

ROWS = pd.DataFrame(binary_rows(200)).assign(id=range(200))
AREA = roc_auc_score(ROWS.truth, ROWS.score)


@pytest.fixture
def csv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, **columns):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pd.DataFrame(columns).to_csv(name, index=False)
        return name

    return write


@pytest.fixture
def solution(csv):
    return csv("solution.csv", id=ROWS.id[::-1], target=ROWS.truth[::-1])


def test_a_name_shared_with_the_truth_file(csv, solution):
    ours = csv("ours.csv", id=ROWS.id, target=ROWS.score)
    report = howgood.evaluate(ours, truth_file=solution, id="id", score="target")
    assert report.metrics["roc_auc"].value == pytest.approx(AREA)
    files = report.source.column_files
    assert (files["truth"], files["score"]) == ((solution,), (ours,))
    for text in (report.to_text(width=200), report.to_markdown()):
        assert "From 'solution.csv': truth 'target'." in text
        assert "From 'ours.csv': score 'target'." in text
    assert "score: target, in &#39;ours.csv&#39;" in report.to_html()

    with pytest.raises(InputError, match=r"--id id --score target$"):
        howgood.evaluate(ours, truth_file=solution, id="id")
    theirs = csv("theirs.csv", id=ROWS.id, target=ROWS.other)
    both = howgood.compare([ours, theirs], truth_file=solution, id="id", score="target")
    assert both.models["ours"].metrics["roc_auc"].value == pytest.approx(AREA)


def test_models_in_one_table_may_share_the_truths_name():
    ours = pd.DataFrame({"id": ROWS.id, "truth": ROWS.score, "other": ROWS.other})
    truths = ROWS[["id", "truth", "other"]].assign(other=0.5)
    both = howgood.compare(ours, truth_file=truths, id="id", score=["truth", "other"])
    found = [report.metrics["roc_auc"].value for report in both.models.values()]
    assert found == pytest.approx([AREA, roc_auc_score(ROWS.truth, ROWS.other)])


@pytest.mark.parametrize("named", [{}, {"score": "score"}])
def test_outputs_never_come_from_the_truth_file(csv, named):
    holdout = csv("holdout.csv", id=ROWS.id, truth=ROWS.truth, score=ROWS.other)
    with pytest.raises(InputError, match=r"in 'new\.csv'.*--score p$"):
        howgood.evaluate(
            csv("new.csv", id=ROWS.id, p=ROWS.score), truth_file=holdout, id="id", **named
        )
    labels = csv("labels.csv", id=ROWS.id, pred=(ROWS.score > 0.5) * 1)
    assert howgood.evaluate(labels, truth_file=holdout, id="id").metrics["roc_auc"].value is None


@pytest.mark.parametrize(
    "roles",
    [
        {"truth": "truth", "prediction": "TRUTH"},
        {"truth": "truth", "score": "truth"},
        {"score": "score", "weight": "score"},
        {"truth": "truth", "group": "truth"},
        {"score": ["0=score", "1=score"]},
    ],
    ids=str,
)
def test_one_column_never_fills_two_roles(roles):
    with pytest.raises(InputError, match="cannot serve"):
        howgood.evaluate(ROWS, **roles)


def test_nor_does_it_through_a_join(csv, solution):
    with pytest.raises(InputError, match="cannot serve"):
        howgood.evaluate(solution, truth_file=f"./{solution}", id="id", prediction="target")
    files = [csv(name, id=ROWS.id, target=ROWS.truth) for name in ("a.csv", "b.csv")]
    with pytest.raises(InputError, match="cannot serve"):
        howgood.compare(files, id="id", prediction="target")
    with pytest.raises(InputError, match="cannot serve twice"):
        howgood.compare(ROWS, score=["old=score", "new=score"])


def test_roles_that_only_describe_rows_may_share_a_column():
    shared = {"id": "id", "group": "id", "by": "truth", "score": "score", "cost_fn": "score"}
    report = howgood.evaluate(ROWS, cost_fp=1, **shared)
    assert report.metrics["roc_auc"].value == pytest.approx(AREA)


DECIDED = (ROWS.score >= 0.5) * 1


@pytest.mark.parametrize(
    "columns",
    [
        {"Churn": ROWS.truth, "Label": DECIDED, "Score": ROWS.score},
        {"Bought": np.where(ROWS.truth, "CH", "MM"), "Label": DECIDED, "Score": ROWS.score},
        {"y": ROWS.truth, "target": np.where(DECIDED, "yes", "no"), "pred": ROWS.score},
        {"y": ROWS.truth, "Label": (ROWS.score >= 0.3) * 1, "Score": ROWS.score},
        {"y": ROWS.truth, "Label": DECIDED, "Score": np.maximum(ROWS.score, 1 - ROWS.score)},
        {"y": ROWS.truth, "Label": DECIDED, "Score_0": 1 - ROWS.score, "Score_1": ROWS.score},
    ],
)
def test_a_models_own_decision_is_not_taken_for_the_truth(csv, columns):
    real, decided, *_ = columns
    for data in (pd.DataFrame(columns), csv("scored.csv", **columns)):
        with pytest.raises(InputError, match=f"--truth: it could be '{real}'"):
            howgood.evaluate(data)
        assert howgood.evaluate(data, truth=decided).source.columns["truth"] == decided


def test_a_top_class_is_not_taken_for_the_truth():
    rows = pd.DataFrame(class_rows(100)).rename(columns={"truth": "species"})
    with pytest.raises(InputError, match=r"top-scoring class.*'species'"):
        howgood.evaluate(rows.assign(Label=rows.iloc[:, 1:].idxmax(axis=1)))


def test_a_perfect_model_passes_where_no_other_column_could_be_the_truth():
    perfect = {"label": DECIDED, "score": ROWS.score, "age": ROWS.other}
    assert howgood.evaluate(perfect).metrics["accuracy"].value == 1
    late_miss = pd.DataFrame({"label": DECIDED, "score": ROWS.score, "member": ROWS.truth})
    late_miss.loc[200] = 0, 0.9, 1
    assert howgood.evaluate(late_miss).metrics["accuracy"].value == 200 / 201


@pytest.mark.parametrize("truths", [amount_rows(30_000)["truth"], np.sort(ROWS.truth)])
def test_two_models_files_are_not_one_table(csv, truths):
    first = csv("runs/a.csv", truth=truths, pred=truths * 0.5)
    pd.DataFrame({"pred": truths * 0.4, "truth": truths}).to_parquet("runs/b.parquet")
    for data in ([first, "runs/b.parquet"], "runs"):
        with pytest.raises(InputError, match=r"same truths in the same order.*compare"):
            howgood.evaluate(data)
    other = csv("c.csv", truth=[*truths[:150], 0, *truths[151:]], pred=truths * 0.5)
    assert howgood.evaluate([first, other]).rows.used == 2 * len(truths)


def test_nor_are_files_of_which_one_stops_short(csv):
    whole, part = (csv(f"{n}.csv", **ROWS[:n]) for n in (200, 180))
    with pytest.raises(InputError, match="same truths in the same order"):
        howgood.evaluate([whole, part])
    regular = [csv(f"{n}.csv", **ROWS[:n].assign(truth=np.arange(n) % 2)) for n in (200, 180)]
    assert howgood.evaluate(regular).rows.used == 380


def test_parts_that_agree_by_chance_or_have_their_own_ids_are_one_table(csv):
    tiny = [csv(f"tiny{i}.csv", truth=[0, 1, 0], score=[0.1, 0.4, i / 9]) for i in range(5)]
    assert howgood.evaluate(tiny).rows.used == 15
    cells = [csv(f"n{n}.csv", truth=[*"aaabbbccc"], pred=[*"abc"] * 3, n=n) for n in (1, 2)]
    assert howgood.evaluate(cells, count="n").rows.used == 27
    folds = [
        csv(f"f{i}.csv", id=ROWS.id + 200 * i, truth=ROWS.truth, score=ROWS.score) for i in (0, 1)
    ]
    assert howgood.evaluate(folds, id="id").rows.used == 400


@pytest.mark.parametrize("code", [-100, -999])
@pytest.mark.parametrize("classes", [2, 5, 5000])
def test_padding_is_no_class(code, classes):
    rng = np.random.default_rng(0)
    said = rng.integers(0, classes, 20_000)
    truth = np.where(rng.random(20_000) < 0.3, code, said)
    with pytest.raises(InputError, match=f"--missing {code}"):
        howgood.evaluate(truth=truth, prediction=said)
    if classes < 10:
        report = howgood.evaluate(truth=truth, prediction=said, missing=str(code))
        assert report.metrics["accuracy"].value == 1
        as_class = howgood.evaluate(truth=truth, prediction=said, missing="")
        assert str(code) in as_class.classes
        with pytest.raises(InputError, match=f"--missing {code}"):
            howgood.validate({"x": said, "truth": truth})


def test_padding_does_not_make_amounts_of_probabilities():
    with pytest.raises(InputError, match="--missing -100"):
        howgood.evaluate(truth=ROWS.truth.mask(ROWS.id < 50, -100), prediction=ROWS.score)


def test_negative_classes_and_amounts_are_not_padding(csv):
    assert howgood.evaluate(truth=[-1, 0, 1, 2] * 5, prediction=[0, 0, 1, 2] * 5).rows.used == 20
    assert howgood.evaluate(truth=[-100, 0, 1] * 5, prediction=[-100, 1, 1] * 5).rows.used == 15
    assert howgood.evaluate(truth=[-100, 0, 1], prediction=[0.5, 1, 2]).task == "regression"
    padded = csv("padded.csv", label=[-100, 0, 1] * 5, pred=[1, 0, 1] * 5)
    assert main(["evaluate", padded, "--missing", "-100"]) == 0


@pytest.mark.parametrize(("rows", "classes"), [(300, 1000), (20_000, 50_000)])
def test_class_ids_are_not_amounts(rows, classes):
    rng = np.random.default_rng(0)
    truth, other = rng.integers(0, classes, (2, rows))
    with pytest.raises(InputError, match="--task multiclass"):
        howgood.evaluate(truth=truth, prediction=np.where(rng.random(rows) < 0.1, truth, other))


def test_mostly_exact_whole_numbers_are_unclear_whichever_column_has_many():
    rng = np.random.default_rng(0)
    truth = np.where(rng.random(20_000) < 0.6, 0, rng.integers(1, 1500, 20_000))
    with pytest.raises(InputError, match="most predictions are exact"):
        howgood.evaluate(truth=truth, prediction=truth * rng.integers(2, 99, 20_000))


def test_a_segment_is_not_taken_for_the_score_that_its_long_name_starts_like():
    score, zone = (f"{'x' * 60} {end}" for end in ("p", "zone"))
    table = {"truth": ROWS.truth, score: ROWS.score, zone: ROWS.id % 2}
    assert list(howgood.evaluate(table, score=score, by="auto").slices) == [zone]


@pytest.mark.parametrize(("step", "noise"), [(1, 1), (1, 30), (100, 2)])
def test_whole_amounts_still_are(step, noise):
    rng = np.random.default_rng(0)
    truth = rng.integers(50, 100_000, 6000) * (rng.random(6000) < 0.8)
    said = np.where(truth, truth + rng.normal(0, noise, 6000).round(), 0)
    if noise == 1:
        truth, said = truth[truth > 0], said[truth > 0]
    assert howgood.evaluate(truth=truth * step, prediction=said * step).task == "regression"


@pytest.mark.parametrize(
    ("truth", "output"),
    [
        ("true_label", "predicted_label"),
        ("Ground Truth", "yhat"),
        ("gold_label", "pred_label"),
        ("TrueClass", "PredictedClass"),
        ("actual-value", "oof_prob"),
        ("labels", "y_pred_proba"),
    ],
)
def test_everyday_names(truth, output):
    role = "score" if "prob" in output else "prediction"
    report = howgood.evaluate({output: DECIDED, "x": ROWS.other, truth: ROWS.truth})
    assert report.source.columns == {"truth": truth, role: output}


@pytest.mark.parametrize("name", ["prediction_{}", "oof_prob_{}", "class {}", "p{}", "P({})"])
@pytest.mark.parametrize("classes", [2, 3])
def test_class_scores_follow_any_prefix(name, classes):
    rows = class_rows(120, classes=classes)
    truth = np.array([int(label[1:]) for label in rows.pop("truth")])
    table = {name.format(k): rows[f"c{k}"] for k in reversed(range(classes))}
    expected = np.mean(np.argmax([*rows.values()], axis=0) == truth)
    for report in (
        howgood.evaluate(table | {"target": truth}),
        howgood.evaluate(truth=truth, score=pd.DataFrame(table)),
    ):
        assert report.metrics["accuracy"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    "columns",
    [
        {"x_0": ROWS.score, "x_1": ROWS.other},
        {"prediction_0": ROWS.score, "prediction_1": ROWS.other},
        {"oof_0": ROWS.score, "oof_1": ROWS.other, "oof_2": ROWS.other},
        {"is_0": 1 - ROWS.truth, "is_1": ROWS.truth},
        {"pred_0": ROWS.score, "pred_1": ROWS.other, "pred_2": ROWS.other},
        {"score_1": ROWS.score, "score_2": ROWS.other},
        {"credit_score_1": ROWS.other},
        {"true_prob_0": 0.9 - 0.8 * ROWS.truth, "true_prob_1": 0.1 + 0.8 * ROWS.truth},
        {"label_prob_0": 0.9 - 0.8 * ROWS.truth, "label_prob_1": 0.1 + 0.8 * ROWS.truth},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_other_numbered_columns_are_not_class_scores(columns):
    with pytest.raises(InputError, match="--prediction or --score"):
        howgood.evaluate({"truth": ROWS.truth, **columns})
    beside = howgood.evaluate({"truth": ROWS.truth, "pred": DECIDED, **columns})
    assert beside.source.columns == {"truth": "truth", "prediction": "pred"}


def test_shares_beside_a_prediction_are_its_scores_only_if_they_agree_with_it():
    for shares, used in ((ROWS.score, True), (ROWS.other, False)):
        said = (ROWS.score >= 0.3) * 1
        table = {"truth": ROWS.truth, "predict": said, "p0": 1 - shares, "p1": shares}
        assert (howgood.evaluate(table).metrics["roc_auc"].value is not None) == used


def test_no_command_is_suggested_that_may_swap_the_roles():
    table = {"area": ROWS.other, "Bought": ROWS.truth, "Label": DECIDED}
    with pytest.raises(InputError, match="prediction='Label'"):
        howgood.evaluate(table, truth="Bought")
    del table["area"]
    with pytest.raises(InputError, match="truth='Label', prediction='COLUMN'"):
        howgood.evaluate(table)


def test_one_refusal_names_every_role_and_a_command_that_works(csv, capsys):
    name = csv("my rows.csv", customer_id=ROWS.id, left=ROWS.truth, age=ROWS.id % 70, p=ROWS.score)
    assert main(["evaluate", name]) == 2
    said = capsys.readouterr().err
    assert "for the truth" in said
    assert "for predictions or scores" in said
    assert said.count("The columns are") == 1
    command = shlex.split(said.split("Try: howgood ")[1])
    assert command == ["evaluate", name, "--truth", "left", "--score", "p"]
    assert main(command) == 0
    with pytest.raises(InputError, match=r"'wieght'.*'lfet'.*'q'.*--truth left --score p$"):
        howgood.evaluate(name, truth="lfet", score="q", weight="wieght")


COSTS = pd.DataFrame(
    [[0, 50, 20], [1.5, 0, 1], [2, 5.5, 0]], *[["high", "low", "mid"]] * 2, dtype=float
)
TRIAGE = {"truth": ["high", "low", "mid", "mid"], "prediction": ["low", "high", "low", "mid"]}


@pytest.mark.parametrize("corner", ["", "truth", "actual \\ predicted", "predicted → actual ↓"])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "decimal": ","}])
def test_a_cost_matrix_as_it_is_saved(tmp_path, corner, style):
    COSTS.to_csv(path := tmp_path / "costs.csv", index_label=corner, **style)
    for options in ({}, {"decimal": ","}):
        assert howgood.evaluate(TRIAGE, cost_matrix=path, **options).decision.cost == 57


def test_a_cost_matrix_the_wrong_way_round(tmp_path):
    COSTS.T.to_csv(path := tmp_path / "costs.csv", index_label="Predicted/True")
    for given in (path, COSTS.T.rename_axis(index="pred"), COSTS.T.rename_axis(columns="actual")):
        with pytest.raises(InputError, match="Transpose"):
            howgood.evaluate(TRIAGE, cost_matrix=given)
