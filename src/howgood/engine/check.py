"""What a check is, and the list of them all."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from msgspec import structs

from howgood.engine.assessment import Assessment
from howgood.engine.task import Summary
from howgood.errors import InputError, suggest
from howgood.records import Check
from howgood.wording import quoted

Test: TypeAlias = Callable[[Assessment[Any]], Check | None]
"""None where the rows lack what the check needs."""


@dataclass(frozen=True, kw_only=True)
class CheckInfo:
    """One mistake, with a stable code. As a decorator it takes the function that tests for it."""

    code: str
    question: str
    rule: str
    example: str
    misleads: str
    needs: type = Summary
    """The kind of summary that it reads. On any other it is not checked."""
    otherwise: str = ""
    """The message where it is not checked."""
    urgency: int = 0
    """A verdict quotes the most urgent check that failed, if its urgency is above 0."""
    test: Test | None = None
    """None for a check that needs the data and the model, not just predictions."""

    def __call__(self, test: Test) -> "CheckInfo":
        return replace(self, test=test)

    def or_else(self, other: "CheckInfo") -> "CheckInfo":
        """The same mistake, as two kinds of task show it."""

        def test(found: Assessment[Any]) -> Check | None:
            return next(filter(None, (each.run(found) for each in (self, other))), None)

        parts = ("rule", "example", "misleads", "otherwise")
        prose: dict[str, Any] = {
            x: f"{getattr(self, x)} {getattr(other, x)}".strip() for x in parts
        }
        return replace(self, **prose, needs=Summary, test=test)

    def run(self, found: Assessment[Any]) -> Check | None:
        return self.test(found) if self.test and isinstance(found.summary, self.needs) else None


CHECKS: dict[str, CheckInfo] = {}


def add_checks(*checks: CheckInfo) -> None:
    CHECKS.update({info.code: info for info in checks})


def run_checks(assessment: Assessment[Any]) -> dict[str, Check]:
    """Every report has every code, so that a program can look up any of them."""
    return {
        code: info.run(assessment) or not_checked(info.otherwise)
        for code, info in CHECKS.items()
        if info.test
    }


def refuse_unknown_codes(codes: Iterable[str]) -> None:
    for code in codes:
        if code not in CHECKS:
            raise InputError(
                f"There is no check called {quoted(code)} to accept.",
                fix=f"{suggest(code, CHECKS)}The checks are {', '.join(CHECKS)}.",
            )


def with_accepted(checks: dict[str, Check], codes: Collection[str]) -> dict[str, Check]:
    """A failed check that the user has looked at stays failed, and voids nothing."""
    return {
        code: structs.replace(
            check,
            message=f"{check.message} Accepted with --accept.",
            voids=False,
            limits=False,
            excuses=False,
            accepted=True,
        )
        if code in codes and check.status == "failed"
        else check
        for code, check in checks.items()
    }


def passed(message: str) -> Check:
    return Check(status="passed", message=message)


def not_checked(message: str) -> Check:
    return Check(status="not_checked", message=message)


def failed(saw: str, matters: str, remedy: str, **effects: bool) -> Check:
    """Each argument is a sentence: what was seen, why it matters, and what to do.

    `effects` are those on the level: `voids`, `limits` or `excuses`.
    """
    return Check(status="failed", message=f"{saw} {matters} {remedy}", finding=saw, **effects)
