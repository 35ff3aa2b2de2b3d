"""What a task calls the things that its figures are means over."""

from typing import NamedTuple

from howgood.wording.numbers import plural


class Unit(NamedTuple):
    one: str = "row"
    many: str = "rows"
    unscored_as: str = "{} with no prediction"
    """What is left out for want of an output, given the units' count. It follows "the"."""
    lacking: str = "no prediction"
    """It follows "had"."""
    all_scored: str = "Every row with a truth has a prediction."

    def counted(self, count: float) -> str:
        return plural(count, self.one, self.many)

    def unscored(self, count: float) -> str:
        return self.unscored_as.format(self.counted(count))


ROWS = Unit()
