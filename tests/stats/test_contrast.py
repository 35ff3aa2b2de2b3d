"""One contrast serves two models, two segments, and a model and its baseline."""

import pytest

from howgood.stats.contrast import holm


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
