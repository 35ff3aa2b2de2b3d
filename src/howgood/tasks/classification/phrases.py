"""Pieces that the verdicts on classes share."""

from howgood.records import Estimate
from howgood.stats.measure import Measure
from howgood.wording import decimals_for, figures, percent


def share_like(measure: Measure | None, level: float, value: float) -> tuple[str, str]:
    """A share, with the digits that a measure's interval allows, and that interval."""
    estimate = measure.estimate(level) if measure else Estimate()
    interval = figures(estimate, share=True)[1]
    shown = percent(value, (decimals_for(estimate, share=True) or 2) - 2)
    return shown, interval and f"likely {interval}"


def bracketed(*parts: str) -> str:
    return f" ({', '.join(filter(None, parts))})" if any(parts) else ""


def in_plain_odds(share: float) -> str:
    """'About 3 in 4', or a percentage where no small fraction is close."""
    for out_of in (2, 3, 4, 5, 10, 20, 50, 100):
        part = round(share * out_of)
        close = abs(part / out_of - share) <= min(0.02, 0.1 * share, 0.1 * (1 - share))
        if close and (out_of <= 10 or part in (1, out_of - 1)):
            return f"About {part} in {out_of}"
    return f"About {percent(share)}"
