"""Records about a model in use: its change since a reference, and its protected groups."""

from howgood.records.base import Estimate, Record


class Change(Record, frozen=True, kw_only=True):
    """These rows minus the reference's, unpaired. `then` is the reference's own figure.

    `caveat` says what, besides the model and the rows' outcomes, accounts for some of it.
    """

    value: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    then: Estimate = Estimate()
    reason: str | None = None
    caveat: str | None = None


class Shares(Record, frozen=True, kw_only=True):
    """Of the reference's rows, and of these."""

    label: str
    then: float
    now: float


class Drift(Record, frozen=True, kw_only=True):
    """How the outputs, which `of` names, are spread over bins that the reference set.

    `flagged` is about the reference's threshold, if it has one.
    """

    of: str
    psi: Estimate
    bins: tuple[Shares, ...]
    flagged: Shares | None = None


class Reference(Record, frozen=True, kw_only=True):
    """`voided_by` names any checks that void the reference's figures. `notes` say what it lacks.

    `slices` is by column, segment and metric, and `classes` by class and metric.
    """

    file: str | None = None
    rows: int
    lead_metric: str
    metrics: dict[str, Change]
    psi: float | None = None
    drift: Drift | None = None
    slices: dict[str, dict[str, dict[str, Change]]] = {}
    classes: dict[str, dict[str, Change]] = {}
    voided_by: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class ProtectedGroup(Record, frozen=True, kw_only=True):
    """`base_rate` is its share of positives, and `pass_rate` the share that is not flagged."""

    rows: int
    base_rate: Estimate
    flag_rate: Estimate
    pass_rate: Estimate
    recall: Estimate
    false_positive_rate: Estimate
    precision: Estimate


class Fairness(Record, frozen=True, kw_only=True):
    """One protected column. `clear` names the rates that differ beyond chance, taken together.

    `unknown` labels the rows without a value, which are in no ratio or gap. `with_unscored` has
    the four figures again, counting the rows without a prediction as not flagged.
    """

    groups: dict[str, ProtectedGroup]
    flag_rate_ratio: Estimate
    pass_rate_ratio: Estimate
    recall_gap: Estimate
    false_positive_rate_gap: Estimate
    clear: tuple[str, ...] = ()
    unknown: str | None = None
    with_unscored: dict[str, Estimate] = {}
