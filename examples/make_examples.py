"""Write the example tables beside this script. It is seeded, so each run gives the same files."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HERE = Path(__file__).parent
PLANS = {"basic": 25.0, "family": 55.0, "premium": 80.0}


def customers(rows: int, seed: int) -> pd.DataFrame:
    """Invented customers of a phone company, and whether each one left."""
    rng = np.random.default_rng(seed)
    household = rng.integers(0, rows * 2 // 3, rows)
    plan = rng.choice(list(PLANS), rows, p=[0.45, 0.35, 0.2])
    contract = rng.choice(["monthly", "yearly"], rows, p=[0.6, 0.4])
    tenure = rng.integers(1, 73, rows)
    complaints = rng.poisson(0.9, rows)
    bill = np.array([PLANS[name] for name in plan]) + rng.gamma(4, 4, rows)
    data_gb = rng.gamma(2, 5, rows)
    # People who live together tend to leave together, which is why households must stay whole.
    mood = rng.normal(0, 0.6, rows)[household]
    risk = (
        -0.9
        + 1.3 * (contract == "monthly")
        - 0.045 * tenure
        + 0.95 * complaints
        + 0.012 * (bill - 60)
        - 0.04 * data_gb
        + mood
    )
    days = pd.to_timedelta(np.sort(rng.integers(0, 365, rows)), unit="D")
    return pd.DataFrame(
        {
            "customer": [f"C{n:04}" for n in rng.permutation(rows) + 1],
            "household": [f"H{n + 1:04}" for n in household],
            "renewal_date": (pd.Timestamp("2024-01-01") + days).strftime("%Y-%m-%d"),
            "plan": plan,
            "contract": np.where(rng.random(rows) < 0.02, None, contract),
            "tenure_months": tenure,
            "complaints": complaints,
            "monthly_bill": bill.round(2),
            "data_gb": np.where(rng.random(rows) < 0.05, np.nan, data_gb.round(1)),
            "churn": np.where(rng.random(rows) < expit(risk), "yes", "no"),
        }
    )


def held_out_scores(train: pd.DataFrame, test: pd.DataFrame, truth: pd.Series) -> np.ndarray:
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return model.fit(train, truth).predict_proba(test)[:, 1]


def features_of(table: pd.DataFrame) -> pd.DataFrame:
    columns = table.drop(columns=["customer", "household", "renewal_date", "churn"])
    return pd.get_dummies(columns).fillna({"data_gb": 10.0})


def renewals() -> pd.DataFrame:
    """300 new customers, whose outcome is not known yet."""
    table = customers(300, seed=2).drop(columns=["household", "renewal_date", "churn"])
    return table.assign(customer=table["customer"].str.replace("C0", "C5"))


def later_month(rows: int, seed: int, *, lost: str | None = None) -> pd.DataFrame:
    """The better churn model on later customers. A `lost` feature reaches it as 0."""
    past, table = customers(3000, seed=1)[:2400], customers(rows, seed)
    features = features_of(table).assign(**{lost: 0} if lost else {})
    scores = held_out_scores(features_of(past), features, past["churn"]).round(4)
    return table[["customer", "plan"]].assign(truth=table["churn"], score=scores)


def loans() -> pd.DataFrame:
    """Invented loans, with a scorecard whose odds of repayment double every 20 points."""
    rng, rows = np.random.default_rng(4), 3000
    age = (19 + rng.gamma(4, 5.5, rows)).astype(int)
    risk = -2.3 - 0.025 * (age - 40) + rng.normal(0, 1.2, rows)
    points = (600 - 20 / np.log(2) * (risk + rng.normal(0, 0.3, rows) + np.log(50))).round()
    return pd.DataFrame(
        {
            "loan": np.arange(rows) + 1,
            "age": age,
            "channel": rng.choice(["branch", "broker", "online"], rows, p=[0.3, 0.2, 0.5]),
            "points": points.astype(int),
            "pd": expit((600 - points) * np.log(2) / 20 - np.log(50)).round(4),
            "default": (rng.random(rows) < expit(risk)).astype(int),
        }
    )


def churn_scores() -> pd.DataFrame:
    """Two models' scores for 600 customers that neither was trained on."""
    table = customers(3000, seed=1)
    features = features_of(table)
    train, test, truth = features[:2400], features[2400:], table["churn"][:2400]
    old = ["tenure_months", "monthly_bill", "contract_monthly"]
    return table[2400:][["customer", "plan", "monthly_bill"]].assign(
        truth=table["churn"][2400:],
        score=held_out_scores(train, test, truth).round(4),
        old_score=held_out_scores(train[old], test[old], truth).round(4),
    )


def breast_cancer() -> pd.DataFrame:
    """A model of four of the thirty measurements, on the 40% of cases that it did not see."""
    data = load_breast_cancer(as_frame=True)
    features = data.data[["mean radius", "mean texture", "mean smoothness", "mean symmetry"]]
    malignant = data.target == 0
    train, test, truth, held = train_test_split(
        features, malignant, test_size=0.4, stratify=malignant, random_state=0
    )
    table = {
        "case": test.index,
        "truth": np.where(held, "malignant", "benign"),
        "score": held_out_scores(train, test, truth).round(6),
    }
    return pd.DataFrame(table).sort_values("case")


def monthly_demand() -> pd.DataFrame:
    """Invented sales of six shops: a season, a level that wanders, and noise."""
    rng, months = np.random.default_rng(3), pd.date_range("2013-01-01", periods=144, freq="MS")
    sizes = {"Airport": 900, "Centre": 700, "Harbour": 500, "Hill": 300, "Market": 400, "Park": 250}
    shops = []
    for shop, size in sizes.items():
        season = 1 + 0.3 * np.sin(2 * np.pi * (months.month.to_numpy() + rng.integers(12)) / 12)
        level = np.exp(np.cumsum(rng.normal(0, 0.03, len(months))))
        sales = size * season * level * rng.lognormal(0, 0.03, len(months))
        shops.append(
            pd.DataFrame({"unique_id": shop, "ds": months, "y": sales.round().astype(int)})
        )
    return pd.concat(shops)


def demand_backtest(demand: pd.DataFrame) -> pd.DataFrame:
    """Two models' forecasts of the next 12 months, made every third month from the past alone."""
    rows, ahead = [], np.arange(1, 13)
    for shop, own in demand.groupby("unique_id"):
        sales, months = own["y"].to_numpy(), own["ds"].to_numpy()
        for known in range(72, len(sales) - 11, 3):
            years = sales[known % 12 : known].reshape(-1, 12)
            season = (years / years.mean(axis=1, keepdims=True)).mean(axis=0)
            smooth = season * (years[-1] / season)[-2:].mean()
            reach = 1.2816 * 0.03 * np.sqrt(ahead + 1.5)
            forecasts = {
                "unique_id": shop,
                "ds": months[known : known + 12],
                "cutoff": months[known - 1],
                "y": sales[known : known + 12],
                "smooth": smooth,
                "smooth-lo-80": smooth * np.exp(-reach),
                "smooth-hi-80": smooth * np.exp(reach),
                "average": years[-3:].mean(axis=0),
            }
            rows.append(pd.DataFrame(forecasts))
    table = pd.concat(rows)
    return table.round(dict.fromkeys(table.columns[4:], 1))


def agent_runs() -> pd.DataFrame:
    """Four trials by each of two invented assistants at 120 tasks."""
    rng, tasks = np.random.default_rng(7), 120
    topic = rng.choice(["billing", "booking", "returns"], tasks)
    ease = rng.normal(0.4, 1.4, tasks) - 1.6 * (topic == "returns")
    runs = []
    for model, skill in (("small", 0.0), ("large", 0.7)):
        chance = expit(ease + skill + rng.normal(0, 0.5, tasks))
        for trial in range(1, 5):
            passed = (rng.random(tasks) < chance).astype(int)
            own = {"task": np.arange(1, tasks + 1), "topic": topic, "trial": trial, model: passed}
            runs.append(pd.DataFrame(own).set_index(["task", "topic", "trial"]))
    return pd.concat([pd.concat(runs[:4]), pd.concat(runs[4:])], axis=1).sort_index().reset_index()


def judged_answers(rows: int = 1500, checked: int = 200) -> pd.DataFrame:
    """A lenient judge's marks. The truth is kept for a random few."""
    rng = np.random.default_rng(8)
    truth = rng.random(rows) < 0.62
    marks = np.where(truth, rng.random(rows) < 0.97, rng.random(rows) < 0.28)
    known = np.where(rng.permutation(rows) < checked, np.where(truth, "pass", "fail"), "")
    return pd.DataFrame({"judge": np.where(marks, "pass", "fail"), "checked": known})


def tickets(rows: int = 800) -> pd.DataFrame:
    """Invented support tickets with any number of tags, and a model's score for each."""
    rng = np.random.default_rng(9)
    tags = {"billing": 0.35, "login": 0.25, "bug": 0.2, "refund": 0.12, "urgent": 0.08}
    rates, skill = np.array([*tags.values()]), np.array([2.6, 2.8, 1.9, 2.2, 1.0])
    truth = rng.random((rows, len(tags))) < rates
    evidence = skill * (rng.normal(size=truth.shape) + skill * (truth - 0.5))
    scores = expit(evidence + np.log(rates / (1 - rates))).round(3)
    table = {
        "ticket": np.arange(1, rows + 1),
        "channel": rng.choice(["chat", "email"], rows),
        "tags": ["|".join(np.array([*tags])[row]) for row in truth],
    }
    return pd.DataFrame(table | {f"p_{tag}": scores[:, k] for k, tag in enumerate(tags)})


def search_results(queries: int = 60, results: int = 30) -> pd.DataFrame:
    """Two invented rankers' scores for the same candidates, a few of which nobody judged."""
    rng, rows = np.random.default_rng(10), queries * results
    grade = rng.choice(3, rows, p=[0.85, 0.1, 0.05])
    shared = rng.normal(size=rows)
    table = {
        "query": np.repeat([f"q{number}" for number in range(1, queries + 1)], results),
        "document": np.concatenate(
            [rng.permutation(9000)[:results] + 1000 for _ in range(queries)]
        ),
        "grade": pd.array(np.where(rng.random(rows) < 0.08, None, grade), "Int64"),
        "keyword": (0.8 * grade + shared + 0.5 * rng.normal(size=rows)).round(3),
        "reranker": (1.3 * grade + shared + 0.5 * rng.normal(size=rows)).round(3),
    }
    return pd.DataFrame(table)


if __name__ == "__main__":
    tables = {
        "churn_customers.csv": customers(1200, seed=0),
        "churn.csv": churn_scores(),
        "churn_renewals.csv": renewals(),
        "churn_june.csv": later_month(1500, seed=5),
        "churn_july.csv": later_month(600, seed=6, lost="tenure_months").drop(columns="truth"),
        "loans.csv": loans(),
        "breast_cancer.csv": breast_cancer(),
        "demand_history.csv": monthly_demand(),
        "demand.csv": demand_backtest(monthly_demand()),
        "agents.csv": agent_runs(),
        "judged_answers.csv": judged_answers(),
        "tickets.csv": tickets(),
        "search.csv": search_results(),
    }
    for name, table in tables.items():
        table.to_csv(HERE / name, index=False, lineterminator="\n")
