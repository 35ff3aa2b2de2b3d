import pytest

from howgood.data import local, sorting
from howgood.stats import quantiles


@pytest.fixture
def use_small_pieces(monkeypatch):
    """Call it to make a small table take the paths of a large one."""

    def use(rows=37):
        monkeypatch.setattr(sorting, "RANGE_ROWS", rows)
        monkeypatch.setattr(local, "BLOCK_ROWS", rows + 4)
        monkeypatch.setattr(quantiles, "_SMALL", rows)

    return use
