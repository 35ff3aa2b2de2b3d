"""One model's outcomes on some examples."""

from dataclasses import dataclass
from functools import cached_property

from howgood.data.blocks import column_of
from howgood.engine.checks import ENOUGH_ROWS, worth
from howgood.engine.task import Summary
from howgood.stats.means import of_loss
from howgood.stats.measure import Measure
from howgood.stats.moments import extremes, mean_of
from howgood.stats.shares import PairedMeans, of_share
from howgood.tasks.outcome.arranging import Keys, Scale
from howgood.tasks.outcome.judge import Checked


@dataclass(frozen=True, kw_only=True)
class Examples(Summary):
    keys: Keys
    scale: Scale

    @cached_property
    def trials(self) -> tuple[int, int]:
        """The fewest and the most that an example has."""
        fewest, most = extremes(self.data, column_of(self.keys.trials))
        return round(fewest), round(most)

    @cached_property
    def checked(self) -> Checked | None:
        return Checked.of(self.data, self.keys, self.scale) if self.keys.checked else None

    @cached_property
    def as_marked(self) -> Measure:
        """The mean, without any correction of a judge."""
        values, scale = column_of(self.keys.value), self.scale
        if scale.is_share:
            return of_share(
                self.data, values, all_or_none=scale.pass_or_fail and not scale.repeated
            )
        found = of_loss(mean_of(self.data, values), self.data, positive=False)
        low, high = extremes(self.data, values)
        # Equal numbers on a scale without known ends do not show how others would vary.
        return found._replace(
            test=PairedMeans(of_shares=False), interval=found.interval if low < high else None
        )

    def sameness(self) -> None:
        return None

    def scarcity(self) -> str | None:
        if self.checked and round(self.checked.units) < ENOUGH_ROWS:
            return f"The truth is known for {worth(self.checked.rows, self.checked.rows)}."
        return None
