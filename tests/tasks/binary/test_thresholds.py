"""Every rule for the cut, against trying all cuts."""

import csv

import numpy as np
import pytest
from sklearn import metrics as sk
from support import binary_rows

import howgood
from howgood.stats import ranking
from howgood.tasks.binary import crossfit, curves

SEEDS = range(16)


@pytest.fixture(params=SEEDS)
def rows(request, use_small_pieces):
    """Truth, scores, weights, and the flags of every cut, from nobody to everybody."""
    seed = request.param
    rng = np.random.default_rng(seed)
    size = int(rng.integers(20, 120))
    truth, score, _ = binary_rows(
        size, seed, signal=rng.uniform(0.2, 2), decimals=1 if seed & 1 else None
    ).values()
    truth[:4] = 0, 0, 1, 1
    if seed & 4:
        use_small_pieces(9, threads=seed < 8)  # each mix once with threads, and once without
    weight = rng.lognormal(size=size) if seed & 2 else None
    cuts = [np.zeros(size, bool), *(score >= cut for cut in np.unique(score)[::-1])]
    return truth == 1, score, weight, cuts


def share(hits, among, weight):
    return np.average(hits[among], weights=None if weight is None else weight[among])


def test_capacity(rows):
    truth, score, weight, cuts = rows
    for capacity in (1, 7, len(truth) // 2, len(truth), 1000):
        decision = howgood.evaluate(
            truth=truth, score=score, weight=weight, capacity=capacity
        ).decision
        sizes = [int(flags.sum()) for flags in cuts]
        fits = max(size for size in sizes if size <= capacity)
        left_out = [size - fits for size in sizes if size > capacity]
        assert decision.flagged == fits == (score >= decision.threshold).sum()
        assert decision.tied_at_cut == (left_out[0] if left_out and fits < capacity else 0)
        assert decision.expected is None


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize("capacity", [None, 6])
def test_costs(rows, by_row, capacity):
    truth, score, weight, cuts = rows
    rng = np.random.default_rng(0)
    alarm, miss, gain = rng.uniform(0, [[4], [12], [3]], (3, len(truth))) if by_row else (2, 7, 1)
    report = howgood.evaluate(
        truth=truth,
        score=score,
        weight=weight,
        cost_fp=alarm,
        cost_fn=miss,
        benefit=gain,
        capacity=capacity,
    )

    def cost(flags):
        each = np.where(truth, np.where(flags, -gain, miss), flags * alarm)
        return each.sum() if weight is None else each @ weight

    allowed = [flags for flags in cuts if flags.sum() <= (capacity or len(truth))]
    best, costs = min(allowed, key=cost), report.decision.costs
    assert report.decision.cost == pytest.approx(cost(best))
    np.testing.assert_array_equal(score >= report.decision.threshold, best)
    wanted = cost(cuts[0]), cost(cuts[-1]), cost(score >= 0.5)
    assert (costs.nobody, costs.everybody, costs.default_cut) == pytest.approx(wanted)
    total = len(truth) if weight is None else weight.sum()
    assert report.metrics["cost"].value == pytest.approx(cost(best) / total)


@pytest.mark.parametrize("target", [0.3, 0.8, 1])
def test_targets(rows, target):
    truth, score, weight, cuts = rows
    pairs = [(share(truth, flags, weight), share(flags, truth, weight)) for flags in cuts[1:]]
    found = howgood.evaluate(truth=truth, score=score, weight=weight, min_recall=target).metrics
    wanted = max((round(p, 12), r) for p, r in pairs if r >= target - 1e-12)
    assert (found["precision"].value, found["recall"].value) == pytest.approx(wanted)

    reachable = [(round(r, 12), p) for p, r in pairs if p >= target - 1e-12]
    if reachable:
        found = howgood.evaluate(
            truth=truth, score=score, weight=weight, min_precision=target
        ).metrics
        assert (found["recall"].value, found["precision"].value) == pytest.approx(max(reachable))
    else:
        with pytest.raises(howgood.InputError, match="best reachable is") as raised:
            howgood.evaluate(truth=truth, score=score, weight=weight, min_precision=target)
        offered = float(raised.value.cause.split("reachable is ")[1].split(",")[0])
        assert 0 <= max(pairs)[0] - offered + 1e-9 < 1e-4


@pytest.mark.parametrize("name", ["f1", "youden", "accuracy", "mcc", "kappa"])
def test_maximize(rows, name):
    truth, score, weight, cuts = rows
    each = np.ones(len(truth)) if weight is None else weight
    tp, fp = np.array(cuts) @ (each * truth), np.array(cuts) @ (each * ~truth)
    fn, tn = tp[-1] - tp, fp[-1] - fp
    inner = slice(1, -1)
    values = {
        "f1": lambda: 2 * tp / (2 * tp + fp + fn),
        "youden": lambda: (tp / tp[-1] + tn / fp[-1]) / 2,
        "accuracy": lambda: (tp + tn) / each.sum(),
        "mcc": lambda: (
            (tp * tn - fp * fn)[inner] / np.sqrt(((tp + fp) * tp[-1] * fp[-1] * (tn + fn))[inner])
        ),
        "kappa": lambda: 2 * (tp * tn - fp * fn) / ((tp + fp) * fp[-1] + tp[-1] * (fn + tn)),
    }[name]()
    report = howgood.evaluate(truth=truth, score=score, weight=weight, maximize=name)
    assert report.metrics[report.verdict.lead_metric].value == pytest.approx(values.max())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weighted", [False, True])
def test_cross_fitting_chooses_on_four_folds_and_counts_on_the_fifth(
    seed, weighted, use_small_pieces
):
    use_small_pieces(17)
    truth, score, _ = binary_rows(90, seed).values()
    weight = np.random.default_rng(seed).lognormal(size=90) if weighted else np.ones(90)
    held = np.zeros((50, 90), bool)
    for side in (0, 1):
        ranked = np.flatnonzero(truth == side)[np.argsort(-score[truth == side])]
        held[:, ranked] = np.diff(crossfit._Dealer.of(len(ranked), 10, side).dealt) == 1
    assert (held.reshape(10, 5, 90).sum(axis=1) == 1).all()
    table = np.zeros(3)
    for test in held:
        cuts = np.sort(score[~test])[::-1]
        flags, train = score >= cuts[:, None], weight * ~test
        f1 = 2 * flags @ (train * truth) / (flags @ train + train @ truth)
        flags = flags[f1.round(12).argmax()]
        table += np.array([flags * truth, flags, truth]) @ (weight * test)
    report = howgood.evaluate(
        truth=truth, score=score, weight=weight if weighted else None, maximize="f1"
    )
    expected = report.decision.expected
    assert expected["recall"].value == pytest.approx(table[0] / table[2])
    assert expected["precision"].value == pytest.approx(table[0] / table[1])


def test_cross_fitting_takes_the_flattery_out_of_a_useless_score():
    rng = np.random.default_rng(0)
    reports = [
        howgood.evaluate(
            truth=np.arange(80) < 20,
            score=rng.random(80),
            maximize="youden",
            metrics=["balanced_accuracy"],
        )
        for _ in range(60)
    ]
    assert np.mean([r.metrics["balanced_accuracy"].value for r in reports]) > 0.56
    honest = np.mean([r.decision.expected["balanced_accuracy"].value for r in reports])
    assert honest == pytest.approx(0.5, abs=0.02)


def test_copies_within_a_group_do_not_leak_across_folds():
    rng = np.random.default_rng(0)
    found = {"apart": [], "together": []}
    for _ in range(25):
        group = np.repeat(np.arange(60), 8)
        columns = {"truth": group < 20, "score": rng.random(60)[group]}
        for name, options in (("apart", {}), ("together", {"group": group})):
            report = howgood.evaluate(
                **columns, **options, maximize="youden", metrics=["balanced_accuracy"]
            )
            found[name].append(report.decision.expected["balanced_accuracy"].value)
    assert np.mean(found["apart"]) > 0.55 > 0.53 > np.mean(found["together"])


def test_with_time_the_cut_is_chosen_on_the_past():
    time = np.repeat(np.arange(5), 40)
    truth = np.arange(200) % 2
    score = truth * 0.05 + 0.9 - time * 0.2  # perfect in each period, but sinking
    report = howgood.evaluate(truth=truth, score=score, time=time, maximize="f1")
    assert report.metrics["recall"].value == 1
    assert report.decision.expected["recall"].value == 0


def test_thinned_curves_keep_exact_counts_and_the_chosen_cut(monkeypatch, use_small_pieces):
    monkeypatch.setattr(curves, "EVERY_THRESHOLD_UP_TO", 50)
    monkeypatch.setattr(ranking, "EVERY_THRESHOLD_UP_TO", 50)
    use_small_pieces(500)
    truth, score, _ = binary_rows(5000).values()
    report = howgood.evaluate(truth=truth, score=score, cost_fp=1, cost_fn=4)
    assert not report.curves.complete
    assert report.decision.threshold in report.curves.threshold
    for table in (report.curves, report.thresholds):
        flags = score >= np.array(table.threshold)[:, None]
        assert (table.flagged, table.tp) == (tuple(flags.sum(axis=1)), tuple(flags @ truth))
    low, high = report.decision.near_best
    assert low < report.decision.threshold < high
    tenths = truth[np.argsort(-score)].reshape(10, -1).sum(axis=1)
    assert [each.cases for each in report.deciles] == pytest.approx(tenths)
    np.testing.assert_array_equal(
        report.scores.counts["1"], np.histogram(score[truth == 1], report.scores.edges)[0]
    )
    at = next(each for each in report.net_benefit if each.threshold == 0.2)
    _, fp, _, tp = sk.confusion_matrix(truth, score >= 0.2).ravel()
    assert at.model == pytest.approx((tp - fp / 4) / 5000)


def test_a_share_of_the_rows_is_not_lost_to_rounding():
    truth, score, _ = binary_rows(100).values()
    assert howgood.evaluate(truth=truth, score=score, capacity="29%").decision.flagged == 29


def test_flagged_rows_are_best_first_with_ties_marked_and_formulas_defused(tmp_path):
    columns = {
        "truth": [0, 1, 1, 0, 0],
        "score": [0.6, 0.9, 0.6, 0.1, 0.7],
        "id": ["b", "=1+1", "a", "c", "-7"],
    }
    howgood.evaluate(columns, id="id", capacity=3, flagged=tmp_path / "rows.csv")
    with open(tmp_path / "rows.csv", newline="") as file:
        assert list(csv.reader(file)) == [
            ["rank", "id", "score", "flagged", "tied_at_cut"],
            ["1", "'=1+1", "0.9", "yes", "no"],
            ["2", "-7", "0.7", "yes", "no"],
            ["3", "a", "0.6", "no", "yes"],
            ["3", "b", "0.6", "no", "yes"],
        ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"threshold": 0.5, "capacity": 3}, "--threshold and --capacity conflict"),
        ({"min_recall": 0.5, "min_precision": 0.5}, "conflict"),
        ({"maximize": "f1", "cost_fp": 1, "cost_fn": 2}, "conflict"),
        ({"cost_fp": 1}, "both --cost-fp and --cost-fn"),
        ({"cost_fp": -1, "cost_fn": 2}, "0 or more"),
        ({"capacity": 0.3}, "whole number"),
        ({"capacity": "120%"}, "up to 100%"),
        ({"capacity": "1%"}, "less than one row"),
        ({"min_recall": 90}, "0.9 or 90%"),
        ({"threshold": float("nan")}, "--threshold cannot be nan"),
        ({"maximize": "recall"}, "--min-precision"),
        ({"capacty": 3}, "Did you mean 'capacity'"),
        ({"problem": "price"}, "does not fit a binary task"),
        ({"lead": "cost"}, "cost needs --cost-fp"),
    ],
    ids=str,
)
def test_options_that_cannot_be_honoured(options, words):
    with pytest.raises(howgood.InputError, match=words):
        howgood.evaluate(binary_rows(20), **options)
