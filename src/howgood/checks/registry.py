"""What a check is, and the list of them all."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from msgspec.structs import replace

from howgood.analysis.findings import Findings
from howgood.errors import InputError, suggest
from howgood.records import Check
from howgood.wording import quoted

Test: TypeAlias = Callable[[Findings], Check]


@dataclass(frozen=True, kw_only=True)
class CheckInfo:
    """`test` is None for a check that needs the data and the model, not just predictions."""

    code: str
    question: str
    rule: str
    example: str
    misleads: str
    test: Test | None = None


CHECKS: dict[str, CheckInfo] = {}


def check(
    code: str, *, question: str, rule: str, example: str, misleads: str
) -> Callable[[Test], Test]:
    def register(test: Test) -> Test:
        CHECKS[code] = CheckInfo(
            code=code, question=question, rule=rule, example=example, misleads=misleads, test=test
        )
        return test

    return register


def run_checks(findings: Findings) -> dict[str, Check]:
    return {code: info.test(findings) for code, info in CHECKS.items() if info.test}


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
        code: replace(
            check, message=f"{check.message} Accepted with --accept.", voids=False, accepted=True
        )
        if code in codes and check.status == "failed"
        else check
        for code, check in checks.items()
    }


def passed(message: str) -> Check:
    return Check(status="passed", message=message)


def not_checked(message: str) -> Check:
    return Check(status="not_checked", message=message)


def failed(saw: str, matters: str, remedy: str, *, voids: bool = False) -> Check:
    """Each argument is a sentence: what was seen, why it matters, and what to do."""
    return Check(status="failed", message=f"{saw} {matters} {remedy}", finding=saw, voids=voids)
