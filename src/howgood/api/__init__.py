"""The Python functions behind each command. Their keywords are the options' names."""

from howgood import tasks  # noqa: F401  (it fills in the catalog)
from howgood.engine.check import add_checks
from howgood.validation.leakage.checks import OF_TRAINING

add_checks(*OF_TRAINING)
