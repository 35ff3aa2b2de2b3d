"""Seeded awkward tables of forecasts, and their naive forecasts worked out row by row."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import howgood

CALENDARS = {
    "numbers": (lambda n: pd.Index(np.arange(n) * 5 + 3), 4),
    "years as fractions": (lambda n: pd.Index((2001 + np.arange(n) / 12).round(3)), 12),
    "days": (lambda n: pd.date_range("2024-02-20", periods=n), 7),
    "days in a zone": (lambda n: pd.date_range("2024-03-01", periods=n, tz="Europe/Berlin"), 7),
    "hours in a zone": (
        lambda n: pd.date_range("2024-10-26", periods=n, freq="h", tz="Europe/Berlin"),
        24,
    ),
    "weeks": (lambda n: pd.date_range("2023-01-01", periods=n, freq="W"), 4),
    "months": (lambda n: pd.date_range("2019-11-01", periods=n, freq="MS"), 12),
    "ends of months": (lambda n: pd.date_range("2019-11-30", periods=n, freq="ME"), 12),
    "packed months": (
        lambda n: pd.date_range("2019-11-01", periods=n, freq="MS").strftime("%Y%m").astype(int),
        12,
    ),
    "quarters": (lambda n: pd.date_range("1999-01-01", periods=n, freq="QS"), 4),
    "years": (lambda n: pd.date_range("1900-01-01", periods=n, freq="YS"), 3),
}


@dataclass
class Backtest:
    """`rows` also has each row's step, `at`, and that of its cutoff, `origin`."""

    rows: pd.DataFrame
    known: dict
    """For each series, its truths by step."""
    in_history: set = field(default_factory=set)
    options: dict = field(default_factory=dict)

    def table(self):
        return self.rows.drop(columns=["at", "origin"])

    def run(self, **options):
        return howgood.evaluate(self.table(), prediction="model", **self.options | options)

    @property
    def season(self):
        return self.options.get("season")

    def last_value(self, series, at, origin):
        known = self.known[series]
        if not (before := [step for step in known if step <= origin]):
            return np.nan
        by_row = "cutoff" in self.rows or self.options.get("horizon") == "ahead"
        following = min(step for step in known if step > origin)
        skipped = by_row and max(before) < origin and (series, following) not in self.in_history
        return np.nan if skipped else known[max(before)]

    def last_season(self, series, at, origin):
        while self.season and at > origin:
            at -= self.season
        return self.known[series].get(at, np.nan) if self.season else np.nan

    def mean(self, series, at, origin):
        before = [value for step, value in self.known[series].items() if step <= origin]
        return np.mean(before) if before else np.nan

    def naive(self, name):
        where = zip(self.rows["unique_id"], self.rows["at"], self.rows["origin"], strict=True)
        return np.array([getattr(self, name)(*each) for each in where])

    def scales(self):
        found, lag = {}, self.season or 1
        for series, first in self.rows.groupby("unique_id")["origin"].min().items():
            known = self.known[series]
            steps = [step for step in known if step <= first and step - lag in known]
            changes = [abs(known[step] - known[step - lag]) for step in steps]
            found[series] = np.mean(changes) if changes else np.nan
        return self.rows["unique_id"].map(found).to_numpy()

    @property
    def weight(self):
        return self.rows.get("w", pd.Series(1.0, self.rows.index)).to_numpy()

    def average(self, values, where=True):
        there = ~np.isnan(values) & where
        return np.average(values[there], weights=self.weight[there]) if there.any() else None


def backtest_of(seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    make, season = CALENDARS[[*CALENDARS][seed % len(CALENDARS)]]
    steps, start = pick(45, 70), pick(1, 10, 28)
    times, furthest = make(steps), pick(1, 3, 6, 14)
    how, every = pick("cutoff", "cutoff", "column", "number", "unknown"), pick(1, 3, 8)
    every = 1 if (how, furthest) == ("column", 1) else every  # or nothing would show the step
    with_history, skill = pick(True, False), pick(0.0, 0.5, 0.9, -1.0)
    unit, gaps, rows, history, known = pick(1, 1, 1e-7, 1e9), pick(0, 0, 0.1), [], [], {}
    for number in range(pick(1, 2, 6)):
        name, size = f"shop {number}", unit * pick(1, 1, 40)
        cycle = pick(0, 6) * np.sin(np.arange(steps) * 2 * np.pi / season)
        truth = size * (60 + pick(1, 1, 0) * np.cumsum(rng.normal(size=steps)) + cycle)
        there = rng.random(steps) >= gaps
        there[: pick(0, 0, 0, steps - 3) * (number > 0)] = False
        pairs = [
            (origin + ahead, origin)
            for origin in range(start - 1, steps - furthest, every)
            for ahead in range(1, furthest + 1)
        ]
        if how in ("number", "unknown"):
            pairs = [(at, at - (furthest if how == "number" else 1)) for at in range(start, steps)]
        pairs = [(at, origin) for at, origin in pairs if there[at]]
        for at, origin in pairs:
            stale = truth[max(origin, 0)]
            guess = stale + skill * (truth[at] - stale) + size * rng.normal(0, 0.3)
            rows.append((name, at, origin, truth[at], guess))
        earlier = np.flatnonzero(there[: pick(start, steps)]) if with_history else []
        history += [(name, at, truth[at]) for at in earlier]
        known[name] = {at: truth[at] for at in [*earlier, *(at for at, _ in pairs)]}
    rows = pd.DataFrame(rows, columns=["unique_id", "at", "origin", "y", "model"])
    rows = rows.assign(ds=times[rows["at"]]).sample(frac=1, random_state=seed, ignore_index=True)
    case = Backtest(rows, known, {each[:2] for each in history}, {"task": "forecast"})
    if how == "cutoff":
        rows["cutoff"] = times[rows["origin"]]
    elif how != "unknown":
        rows["ahead"] = rows["at"] - rows["origin"]
        case.options["horizon"] = "ahead" if how == "column" else furthest
    if history:
        names, at, values = zip(*history, strict=True)
        case.options["history"] = pd.DataFrame(
            {"unique_id": names, "ds": times[[*at]], "y": values}
        )
    if pick(True, False):
        case.options["season"] = season
    if pick(True, False, False):
        rows["w"], case.options["weight"] = rng.lognormal(size=len(rows)), "w"
    return case
