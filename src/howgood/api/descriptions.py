"""What each option means, for the docstrings, for --help and for docs/options.md.

A key such as "split.seed" takes the place of "seed" in that one command. A name in backticks is
another option. --help leaves out the end of a text, from "In Python".
"""

from typing import get_args

from howgood.api.types import TaskName
from howgood.engine.lead import PROBLEMS
from howgood.engine.settings import MAXIMIZABLE

_TASKS = ", ".join(get_args(TaskName))
_OF_ROWS = "binary, multiclass, regression, forecast"
_SPAN = "days, 12h, 2w, or plain units"
_SEEDS_FITS = "Changes the folds, and seeds a model without a seed. The default is 0."
_TABLES = (
    "In Python, also a pandas, Polars or Arrow table, a dict of columns or a list of records. "
    "A Column is a name in it, or an array."
)

OPTIONS = {
    "Arguments": {
        "data": "Files of truths and predictions, a folder of them, or - for standard input. "
        f"{_TABLES} A Dask DataFrame runs on Dask.",
        "compare.data": "One file, with a `score` or `prediction` for each model; or a file for "
        f"each model, joined on `id`. {_TABLES} A Dask DataFrame runs on Dask.",
        "split.data": f"The file to split. {_TABLES}",
        "validate.data": f"A file of features and the truth, or - for standard input. {_TABLES}",
        "apply.data": "The new rows: their scores or, with `train`, their features. "
        f"{_TABLES} A Dask DataFrame runs on Dask.",
        "metric": "A metric's name, such as 'recall'.",
    },
    "Columns": {
        "truth": "What really happened. A column with a usual name is found without being named.",
        "split.truth": "The outcome. Each side gets the same share of each of its classes.",
        "apply.truth": "The outcome in `train`. If the new table has it too, only the rows that "
        "lack one are listed.",
        "positive": "The positive class. Not needed for 0/1, -1/1, true/false or yes/no.",
        "task": f"One of {_TASKS}. Needed only where it cannot be inferred.",
        "validate.task": f"One of {_OF_ROWS}. Needed only where it cannot be inferred.",
        "split.task": f"One of {_OF_ROWS}. Only classes are stratified.",
        "order": "Makes the classes grades: their names from lowest to highest, as in "
        "low,mid,high, or numeric.",
        "weight": "Sampling weights.",
        "count": "How many rows each row stands for.",
        "id": "The rows' names. Files are joined on them. Ids that repeat act as `group`.",
        "validate.id": "The rows' names. Ids that repeat act as `group`.",
        "apply.id": "The rows' names, for the list.",
        "split.id": "The rows' names. Rows that differ only in these are identical. Ids that "
        "repeat act as `group`.",
        "group": "Rows that belong together, such as one patient's. Confidence intervals treat a "
        "group as one unit.",
        "split.group": "Rows that belong together, and so stay on one side.",
        "validate.group": "Rows that belong together, and so stay in one fold. Confidence "
        "intervals treat a group as one unit.",
        "time": "Dates or numbers that put the rows in order. For amounts, a lone column of dates "
        "with a usual name is found.",
        "split.time": "Dates or numbers, to train on the past and test on the future.",
        "validate.time": "Dates or numbers, so that each fold trains on earlier rows only.",
        "by": "Report by this column's segments; 'auto' searches all other columns. In Python, "
        "also a mapping of names to arrays.",
        "protected": "Give each of this column's groups its rates, with the ratios and gaps "
        "between them. In Python, also a mapping of names to arrays.",
        "validate.protected": "Give each of this column's groups its rates, with the ratios and "
        "gaps between them. It is a feature only if `features` names it.",
        "bins": "Where the bins of a `by` or `protected` column start, as in age=25,60. In Python, "
        "also a mapping of columns to numbers.",
        "keep": "Columns to copy into the list, separated by commas.",
        "prediction": "Predicted classes or amounts.",
        "compare.prediction": "Each model's predicted classes or amounts. In Python, also a "
        "mapping of the models' names to columns.",
        "score": "The positive class's score, or LABEL=COLUMN for each of many classes. In Python, "
        "also a mapping of classes to columns, or a matrix.",
        "compare.score": "Each model's score for the positive class. In Python, also a mapping of "
        "the models' names to columns or to class scores.",
        "apply.score": "The positive class's score. The default is the reference's column.",
        "quantile": "A predicted quantile, as in 0.9=COLUMN. The median is the prediction if none "
        "is named. In Python, also a mapping of levels to columns.",
        "compare.quantile": "A model's predicted quantile, as in MODEL:0.9=COLUMN. In Python, also "
        "a mapping of the models' names to mappings of levels to columns.",
        "logits": "The scores are logits: apply the sigmoid or the softmax. --no-logits says that "
        "they are margins, to be ranked as they stand.",
        "model_column": "Which model each row is of, where the models stand one under another.",
        "baseline": "Your present rule or model, to be the baseline: its amounts, classes or "
        "tags, or its scores. For an `outcome`, its outcomes or one number.",
        "validate.baseline": "Your present rule or model, to be the baseline: its amounts or "
        "classes, or its scores for the positive class.",
        "truth_file": "A second table that holds the truth, joined on `id`.",
        "scheduler": "Run on Dask: a scheduler's address, or 'local' to start a cluster here. "
        "In Python, also a Client.",
        "features": "The features, separated by commas. By default, every column without a role.",
        "ignore": "Columns that are not features.",
    },
    "Forecasts": {
        "series": "Which series each row belongs to. A column called unique_id is found.",
        "horizon": "How many steps ahead each row was forecast: a number or a column. A step is "
        "the commonest spacing of the times.",
        "validate.horizon": "How many steps ahead the model must forecast: a number or a column. "
        "Each fold trains only on what is known so early.",
        "cutoff": "The last time that was known when each row was forecast. A column called "
        "cutoff is found.",
        "season": "The steps in a cycle, such as 12 for months, or 1 if there is none.",
        "history": "A table of more truths, under the same column names. Only those known at a "
        "row's cutoff serve its baselines.",
    },
    "Language models, search and tags": {
        "outcome": "Each example's own result: pass or fail, or a number. Rows with one `id` are "
        "trials of one example. With a `truth` for a random few, it is a judge's mark.",
        "compare.outcome": "Each model's result on each example: pass or fail, or a number. Rows "
        "with one `id` are trials of one example. In Python, also a mapping of the models' names "
        "to columns.",
        "query": "The query that each row is a result for. The `id` is the document, and the "
        "`truth` its grade.",
        "tags": "What stands between the tags in a cell, such as '|', where a row may have many.",
    },
    "Holding out": {
        "model": "linear (the default), trees or module:name. Several are compared. In Python, "
        "also any scikit-learn estimator, or a mapping of names to models.",
        "apply.model": "linear (the default), trees or module:name. In Python, also any "
        "scikit-learn estimator.",
        "folds": "How many folds. The default is 5. In Python, also a scikit-learn splitter or a "
        "list of (train, test) positions.",
        "test_size": "Hold out this share of the rows once, in place of folds.",
        "split.test_size": "The share of the rows to test on. The default is 20%.",
        "validation_size": "The share for a third side, between the other two.",
        "gap": f"With `time`, do not train on this much before each fold: {_SPAN}.",
        "split.gap": f"With `time`, leave out this much before each later side: {_SPAN}.",
        "train": "Train on this table, and test on the rows of the other.",
        "apply.train": "Past rows with their outcomes. A model is validated on them, refitted on "
        "them all, and scores the new rows.",
        "fitted": "The model is fitted already: test it as it is. With `train`, check for leaks.",
        "split.seed": "Changes which rows go to which side. The default is 0.",
    },
    "Where to cut": {
        "lower_is_positive": "Lower scores mean the positive class, as with scorecard points, so a "
        "threshold flags those at or below it. It applies to every model and baseline.",
        "threshold": "Flag scores at or above this. The default for probabilities is 0.5.",
        "apply.threshold": "Flag the scores that reach this, in place of the reference's cut.",
        "capacity": "Flag at most this many rows (150) or this share of them (10%).",
        "scorer.capacity": "Flag at most this share of each test fold (10%), or this many rows.",
        "cost_fp": "The cost of a false positive: a number or a column.",
        "scorer.cost_fp": "The cost of a false positive.",
        "cost_fn": "The cost of a false negative: a number or a column.",
        "scorer.cost_fn": "The cost of a false negative.",
        "benefit": "The gain from a true positive: a number or a column.",
        "scorer.benefit": "The gain from a true positive.",
        "cost_matrix": "For many classes: a table of costs, with a row for each truth and a "
        "column for each prediction.",
        "min_recall": "Use the threshold with the best precision that reaches this recall.",
        "min_precision": "Use the threshold with the best recall that keeps this precision.",
        "min_specificity": "Use the threshold with the best recall that keeps this specificity.",
        "maximize": f"Use the best threshold for one of {', '.join(MAXIMIZABLE)}.",
        "action": "What the verdict calls the flags, such as 'calls'.",
        "case": "What the verdict calls the positives, such as 'churners'.",
    },
    "How to judge": {
        "reference": "An earlier report, saved as JSON. Its columns, positive class and cut are "
        "the defaults, and each metric's change is given. In Python, also a Report.",
        "apply.reference": "A report, saved as JSON, that gives the score's column, the cut and "
        "what to expect. In Python, also a Report.",
        "problem": f"Picks the lead metric: {', '.join(PROBLEMS)}.",
        "lead": "The metric that the verdict rests on.",
        "require": "A gate such as 'recall>=0.8', 'recall[plan=*]>=0.6' or 'mae<baseline'. Exit "
        "status 1 if it fails, 3 if unsure. In Python, nothing exits: the outcome is in the "
        "result's requirements.",
        "apply.require": "A gate on drift or on what is expected: 'psi<0.25', 'precision>=0.3' or "
        "'recall>=0.5'. Exit status 1 if it fails, 3 if unsure.",
        "on_value": "Judge gates on the value alone, not on its whole confidence interval.",
        "accept": "A failed check that you have looked at. It is still shown, and voids nothing.",
        "beta": "For F-beta: recall is this many times as important as precision.",
        "confidence": "The level of the confidence intervals. The default is 0.95.",
        "metrics": "Work out only these metrics, separated by commas.",
        "also": "Add these metrics to the usual ones, separated by commas, such as gini,ks.",
        "prevalence": "Reweight two classes so that this share is positive, as when the rows were "
        "balanced by sampling.",
        "seed": "Changes the folds in which a chosen threshold is cross-fitted. The default is 0.",
        "validate.seed": _SEEDS_FITS,
        "apply.seed": _SEEDS_FITS,
        "config": "A TOML file of options, with underscores for hyphens. Those given here win.",
    },
    "Output": {
        "all": "Show every metric and table.",
        "json": "Print the whole report as JSON.",
        "output": "Save the report as .html, .md or .json.",
        "misses": "How many of the worst rows to list (10). With 0, a report names no row.",
        "top": "How many of the first rows to show (10). With 0, only `flagged` names any row.",
        "predictions": "Write each held-out row's fold, truth and prediction to this .csv, .tsv "
        "or .parquet file.",
        "flagged": "Write the rows to act on to this .csv, .tsv or .parquet file, best first.",
        "split.train": "Where to write the training rows. The default is NAME_train in the "
        "current directory. In Python, nothing is written unless a side's file is named.",
        "validation": "Where to write the validation rows.",
        "test": "Where to write the test rows.",
        "overwrite": "Replace files that exist.",
        "split.json": "Print the summary as JSON.",
        "progress": "Show the progress of long work, if standard error is a terminal.",
    },
    "Ambiguous files": {
        "missing": "How a missing value is spelled; '' means that only empty cells are missing.",
        "decimal": "The decimal mark: '.' or ','.",
        "separator": "The character between columns, or 'tab'.",
        "quote": "'none' if a double quote is an ordinary character, as in many TSV files.",
        "encoding": "The text encoding, such as cp1250.",
        "sheet": "The sheet of a workbook.",
        "filter": "The filter to read, in a log of lm-eval that has several.",
        "date_format": "How dates are written, such as %d/%m/%Y.",
    },
}
_ENTRIES = {key: (group, text) for group, texts in OPTIONS.items() for key, text in texts.items()}


def description(command: str, name: str) -> tuple[str, str]:
    """The heading that an option comes under in this command, and what it means there."""
    return _ENTRIES.get(f"{command}.{name}") or _ENTRIES[name]
