import numpy as np
import pytest

from howgood.data.units import divided


@pytest.mark.parametrize("size", [1, 7, 300, 5000])
@pytest.mark.parametrize("order", [np.sort, np.asarray])
def test_each_unit_lies_whole_in_the_same_part_of_every_column(order, size):
    rng = np.random.default_rng(size)
    columns = [order(rng.integers(3, 400, 2000)), rng.integers(0, 500, 900), np.arange(450)]
    count, finders = divided(columns, size)
    part_of = {}
    for codes, rows_of in zip(columns, finders, strict=True):
        rows = [np.arange(len(codes))[rows_of(part)] for part in range(count)]
        assert np.concatenate(rows).tolist() == np.argsort(codes, kind="stable").tolist()
        for part, at in enumerate(rows):
            assert all(part_of.setdefault(code, part) == part for code in codes[at].tolist())
    assert all(len(columns[0][finders[0](part)]) for part in range(count))
