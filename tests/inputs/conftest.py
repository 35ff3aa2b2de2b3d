import itertools

import pytest

from howgood.data.rows import ReadOptions
from howgood.engine.catalog import target_for
from howgood.errors import InputError
from howgood.inputs import Request, load
from howgood.inputs.parse import parts
from howgood.inputs.read.formats import files

READING = set(ReadOptions.__dataclass_fields__)


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a new file, and give its path."""
    numbers = itertools.count()

    def write(content, name=None):
        path = tmp_path / (name or f"table{next(numbers)}.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """`load` with flat options. Text with a line end in it, or bytes, is a file's content."""

    def run(data=None, **options):
        if isinstance(data, bytes) or (isinstance(data, str) and "\n" in data):
            data = save(data)
        reading = ReadOptions(**{name: options.pop(name) for name in READING & {*options}})
        options.setdefault("target", target_for(options.pop("task", None)))
        return load(data, Request(**options, reading=reading))

    return run


@pytest.fixture
def refused(read):
    """Check that input is refused with these words, and with a fix."""

    def run(words, data=None, **options):
        with pytest.raises(InputError) as caught:
            read(data, **options)
        for word in words:
            assert word in str(caught.value)
        assert caught.value.fix
        assert str(caught.value).isprintable()

    return run


@pytest.fixture
def plain():
    """Predictions as lists, with the one model's columns under their roles."""

    def convert(predictions):
        rows, setup = predictions.rows, predictions.setup
        keys = {key: key for key in ("truth", "weight", "count", "time", "row") if key in rows}
        model = setup.models[0]
        keys |= {role: key for role in ("prediction", "score") if (key := getattr(model, role))}
        found = {role: list(rows[key]) for role, key in keys.items()}
        for segment in setup.segments:
            values = rows[segment.key].tolist()
            labels = segment.labels and [*segment.labels, None]
            found[segment.name] = [labels[code] for code in values] if labels else values
        return found | {"classes": setup.classes, "left_out": setup.left_out}

    return convert


@pytest.fixture(params=["whole", "in small blocks"])
def any_blocks(request, monkeypatch):
    """Run a test twice, the second time with blocks of a few rows."""
    if request.param != "whole":
        monkeypatch.setattr(files, "BLOCK_BYTES", 24)
        monkeypatch.setattr(parts, "PART_ROWS", 2)
