import gc

import pytest

from howgood.data import local, sorting
from howgood.stats import quantiles


def pytest_configure():
    """Look for garbage less often: by default it is several times in each small report."""
    gc.set_threshold(50_000)


def pytest_collection_finish():
    """Spare every later collection of garbage a walk through all the imported libraries."""
    gc.freeze()


@pytest.fixture
def one_thread(monkeypatch):
    """For many small reports, where threads take longer to start than their work takes."""
    monkeypatch.setenv("HOWGOOD_THREADS", "1")


@pytest.fixture
def use_small_pieces(monkeypatch):
    """Call it to make a small table take the paths of a large one."""

    def use(rows=37, *, threads=True):
        if not threads:
            monkeypatch.setenv("HOWGOOD_THREADS", "1")
        monkeypatch.setattr(sorting, "RANGE_ROWS", rows)
        monkeypatch.setattr(local, "BLOCK_ROWS", rows + 4)
        monkeypatch.setattr(quantiles, "_SMALL", rows)

    return use
