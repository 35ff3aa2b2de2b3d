"""The options that commands share. Values stay text, so that the library's own errors apply."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, TypeAlias

from cyclopts import Group, Parameter

from howgood.analysis.problems import PROBLEMS
from howgood.analysis.settings import MAXIMIZABLE

Text: TypeAlias = Annotated[str | None, Parameter(metavar="")]
Texts: TypeAlias = Annotated[tuple[str, ...] | None, Parameter(metavar="", json_list=False)]
Signed: TypeAlias = Annotated[str | None, Parameter(metavar="", allow_leading_hyphen=True)]

COLUMNS = Group("Columns", sort_key=1)
OUTPUT = Group("Output", sort_key=4)


@Parameter(name="*", group=COLUMNS)
@dataclass(kw_only=True)
class Outputs:
    prediction: Texts = None
    """Predicted classes or amounts."""
    score: Texts = None
    """The positive class's score. For many classes, repeat as LABEL=COLUMN."""
    truth_file: Text = None
    """A second file that holds the truth, joined on --id."""
    scheduler: Text = None
    """Run on Dask: a scheduler's address, or 'local' to start a cluster here."""


@Parameter(name="*", group=COLUMNS)
@dataclass(kw_only=True)
class Columns:
    truth: Text = None
    """What really happened. Columns with the usual names are found without being named."""
    positive: Signed = None
    """The class to find. Not needed for 0/1, -1/1, true/false or yes/no."""
    task: Text = None
    """binary, multiclass or regression, where it cannot be inferred."""
    weight: Text = None
    """Sampling weights."""
    count: Text = None
    """How many rows each row stands for."""
    id: Text = None
    """The rows' names."""
    group: Text = None
    """Rows that belong together, such as one patient's. Intervals treat a group as one unit."""
    time: Text = None
    """Dates or numbers that put the rows in order."""
    by: Texts = None
    """Report by this column's segments. Repeatable; 'auto' searches all other columns."""


@Parameter(name="*", group=Group("Where to cut", sort_key=2))
@dataclass(kw_only=True)
class Cutting:
    threshold: Signed = None
    """Flag scores at or above this. The default for probabilities is 0.5."""
    capacity: Text = None
    """Flag at most this many rows (150) or this share of them (10%)."""
    cost_fp: Text = None
    """The cost of a false alarm: a number or a column."""
    cost_fn: Text = None
    """The cost of a missed case: a number or a column."""
    benefit: Text = None
    """The gain from each case caught: a number or a column."""
    cost_matrix: Text = None
    """For many classes: a file with a row for each truth and a column for each prediction."""
    min_recall: Text = None
    """The most precise cut that reaches this recall."""
    min_precision: Text = None
    """The cut with the best recall that keeps this precision."""
    maximize: Annotated[Text, Parameter(help=f"The best cut for {', '.join(MAXIMIZABLE)}.")] = None
    action: Text = None
    """What the verdict calls the flags, such as 'calls'."""
    case: Text = None
    """What the verdict calls the cases, such as 'churners'."""


@Parameter(name="*", group=Group("How to judge", sort_key=3))
@dataclass(kw_only=True)
class Judging:
    problem: Annotated[Text, Parameter(help=f"Picks the lead metric: {', '.join(PROBLEMS)}.")] = (
        None
    )
    lead: Text = None
    """The metric that the verdict rests on."""
    require: Texts = None
    """A gate such as 'recall>=0.8' or 'mae<baseline'. Exit status 1 if it fails, 3 if unsure."""
    on_value: bool = False
    """Judge gates on the value alone, not on its whole interval."""
    accept: Texts = None
    """A failed check that you have looked at. It stays in the report, and voids nothing."""
    beta: Text = None
    """Add F-beta, with recall this many times as important as precision."""
    confidence: Text = None
    """The level of the intervals. The default is 0.95."""
    metrics: Texts = None
    """Work out only these metrics, separated by commas."""
    seed: Text = None
    """Changes how rows are dealt into folds. The default is 0."""


@Parameter(name="*", group=OUTPUT)
@dataclass(kw_only=True)
class Showing:
    all: bool = False
    """Show every metric and table."""
    json: bool = False
    """Print the whole report as JSON."""
    output: Texts = None
    """Also save the report as .html, .md or .json. Repeatable."""
    misses: Text = None
    """How many of the worst rows to list (10). With 0, a report holds no rows at all."""


@Parameter(name="*", group=Group("Ambiguous files", sort_key=5))
@dataclass(kw_only=True)
class Reading:
    missing: Texts = None
    """How a gap is spelled. Repeatable; '' means that only empty cells are gaps."""
    decimal: Text = None
    """The decimal mark: '.' or ','."""
    separator: Text = None
    """The character between columns, or 'tab'."""
    quote: Text = None
    """'none' if a double quote is an ordinary character, as in many TSV files."""
    encoding: Text = None
    """The text encoding, such as cp1250."""
    sheet: Text = None
    """The sheet of a workbook."""
    date_format: Text = None
    """How dates are written, such as %d/%m/%Y."""


def keywords(*groups: Any) -> dict[str, Any]:
    """The given options of these groups, as the library's keywords."""
    found: dict[str, Any] = {"progress": True}
    for group in filter(None, groups):
        for name, value in asdict(group).items():
            once = isinstance(value, tuple) and len(value) == 1 and "=" not in value[0]
            if value is not None and name not in ("all", "json"):
                found[name] = value[0] if once and name in ("prediction", "score", "by") else value
    return found
