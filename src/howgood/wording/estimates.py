"""An estimate in words, with the digits that its interval leaves meaningful."""

import math

from msgspec.structs import replace

from howgood.records import Estimate, Gain
from howgood.wording.numbers import as_read, magnitude, number, percent, significant, whole


def _noise(decimals: int) -> float:
    """Beside figures with these decimals, less than this is rounding error."""
    return 10.0 ** -(decimals + 9)


def _places(value: float, decimals: int) -> int:
    """A wide interval must not round a value to nothing, or up to a perfect 1."""
    if abs(value) <= _noise(decimals):
        return decimals
    places = max(decimals, 1 - magnitude(value))
    if abs(value) < 10.0**-decimals:
        places = min(places, decimals + 1)
    while not round(value, places) or (0 < value < 1 and round(value, places) == 1):
        places += 1
    return places


def decimals_for(estimate: Estimate, *, share: bool) -> int | None:
    """The last decimal that an interval leaves meaningful.

    Digits are added where rounding would hide which side of the baseline a figure is on.
    """
    low, high, mark = estimate.low, estimate.high, estimate.baseline
    decimals = 2 if share else None
    # An interval narrower than this is rounding error.
    if low is not None and high is not None and 1e-9 * abs(high) < high - low < math.inf:
        decimals = max(-math.floor(math.log10((high - low) / 3)), 2 if share else -400)
    if mark is None or (decimals is None and not mark):
        return min(decimals, 6) if share and decimals else decimals

    def rounded(value: float, places: int) -> float:
        return round(value, places if share else _places(value, places))

    places = usual = 2 - magnitude(mark) if decimals is None else decimals
    shown = [x for x in (estimate.value, low, high) if x is not None]
    near = [x for x in shown if not math.isclose(x, mark, abs_tol=_noise(usual))]
    while any(rounded(x, places) == rounded(mark, places) for x in near):
        places += 1
    if share:
        return min(places, 6)
    return decimals if places == usual else places


def _written(estimate: Estimate, *, share: bool) -> list[str]:
    """The value, the two ends and the baseline; empty where one is missing."""
    decimals = decimals_for(estimate, share=share)

    def write(value: float | None) -> str:
        if value is None:
            return ""
        if share:
            return percent(value, (decimals or 2) - 2)
        if decimals is None:
            return number(value)
        return number(value * (abs(value) > _noise(decimals)), _places(value, decimals))

    return [*map(write, (estimate.value, estimate.low, estimate.high, estimate.baseline))]


def _interval(low: str, high: str) -> str:
    if not (low and high):
        return f"{low} or more" if low else high and f"{high} or less"
    if low.endswith("%") and not low.startswith("-"):
        return f"{low.removesuffix('%')}-{high}"
    return f"{low} to {high}"


def figures(estimate: Estimate, *, share: bool) -> tuple[str, str, str]:
    """An estimate's value, interval and baseline as text; empty where one is missing."""
    value, low, high, baseline = _written(estimate, share=share)
    return value, _interval(low, high), baseline


def side_by_side(first: Estimate, second: Estimate, *, share: bool) -> tuple[str, str]:
    """Two values, each with its own digits unless those would hide which is the larger."""
    ours, theirs = (figures(each, share=share)[0] for each in (first, second))
    a, b = map(as_read, (ours, theirs))
    gap = (first.value or 0) - (second.value or 0)
    if (a > b, a < b) == (gap > 0, gap < 0):
        return ours, theirs
    return figures(replace(first, baseline=second.value), share=share)[::2]


def likely(estimate: Estimate, *, share: bool) -> str:
    """'65% (likely 47-79%)'."""
    value, interval, _ = figures(estimate, share=share)
    return f"{value} (likely {interval})" if interval else value


def _in_points(value: str) -> str:
    """A difference of two percentages is in points."""
    return value.replace("%", " point" if value.lstrip("-") == "1%" else " points")


def in_points(gap: Estimate, *, share: bool = True) -> tuple[str, str]:
    """('3 points', '1-5')."""
    value, interval, _ = figures(gap, share=share)
    return _in_points(value), interval.replace("%", "")


def gain_figures(gain: Gain, *, share: bool) -> tuple[str, str]:
    return in_points(Estimate(gain.value, gain.low, gain.high, None, 0.0), share=share)


def gained(gain: Gain, *, share: bool) -> str:
    """'a gain of 3 points (likely 1-5)'."""
    value, interval = gain_figures(gain, share=share)
    return f"a gain of {value}" + f" (likely {interval})" * bool(interval)


def differing(difference: Estimate, *, share: bool) -> tuple[str, str]:
    """A difference with words in place of signs: ('3 points lower', '7 lower to 1 higher')."""
    value, low, high, _ = _written(difference, share=share)

    def side(figure: str) -> str:
        return "" if not as_read(figure) else " lower" if figure.startswith("-") else " higher"

    def end(figure: str) -> str:
        return figure.strip("-%") + side(figure) if side(figure) else "0"

    if not (low and high):
        interval = f"{end(low)} or above" if low else high and f"{end(high)} or below"
    else:
        first, last = (high, low) if as_read(high) <= 0 else (low, high)
        interval = (
            f"{first.strip('-%') if side(first) == side(last) else end(first)} to {end(last)}"
        )
    if value and side(value):
        return _in_points(value).lstrip("-") + side(value), interval
    return value and "the same", interval


def likely_differing(difference: Estimate, *, share: bool) -> str:
    """'3.1 lower (likely 2.5 to 3.7 lower)'."""
    value, interval = differing(difference, share=share)
    return f"{value} (likely {interval})" if interval else value


def share_like(estimate: Estimate, value: float) -> tuple[str, str]:
    """A share, with the digits that an estimate's interval allows, and that interval."""
    interval = figures(estimate, share=True)[1]
    shown = percent(value, (decimals_for(estimate, share=True) or 2) - 2)
    return shown, interval and f"likely {interval}"


def as_counts(cases: Estimate) -> tuple[str, str, str]:
    """The value, the interval and the baseline, as numbers of rows."""

    def about(count: float | None) -> str:
        return significant(count, 1) if count and count < 0.95 else whole(count or 0)

    ends = " to ".join(whole(math.floor((end or 0) + 0.5)) for end in (cases.low, cases.high))
    return about(cases.value), ends, about(cases.baseline)


def small_index(estimate: Estimate) -> str:
    """Like `likely`, for a figure of which less than a thousandth is nothing."""
    value, low, high = (x and round(x, 3) for x in (estimate.value, estimate.low, estimate.high))
    places = 3 if (high or 0) < 0.1 else 2
    value_text, *ends = (number(x or 0.0, places) for x in (value, low, high))
    return f"{value_text} (likely {ends[0]} to {ends[1]})"
