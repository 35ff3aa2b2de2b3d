PYTHON ?= python3
BIN := .venv/bin
# Each worker takes a run of neighbouring tests, which share reports, a browser or a cluster.
# With bytecode allowed, pytest rewrites each file's asserts once, and not in every worker.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

.PHONY: example test test-slow lint gallery bench simulations

example: .venv/installed
	@$(BIN)/howgood evaluate examples/churn.csv --capacity 100 --action calls --case churners

test: .venv/installed-dev
	$(BIN)/python -m compileall -q src
	$(PYTEST) -m 'not slow'

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gallery: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m render.gallery $(KINDS)

bench: .venv/installed-bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/in_memory.py
	NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR" $(BIN)/python benchmarks/in_memory.py headline
	$(BIN)/python benchmarks/tags_and_queries.py
	$(BIN)/python benchmarks/processes.py
	$(BIN)/python benchmarks/reading.py
	$(BIN)/python benchmarks/cluster.py

simulations: .venv/installed-bench
	$(BIN)/python benchmarks/simulations.py
	$(BIN)/python benchmarks/in_time.py
	$(BIN)/python benchmarks/forecasts.py --runs 1000
	$(BIN)/python benchmarks/in_use.py
	$(BIN)/python benchmarks/examples_tags_queries.py
	$(BIN)/python benchmarks/top_k.py
	$(BIN)/python benchmarks/small_classes.py
	$(BIN)/python benchmarks/parts.py --runs 400
	$(BIN)/python benchmarks/open_outcomes.py
	$(BIN)/python benchmarks/grades_and_mixups.py
	$(BIN)/python benchmarks/grades_and_mixups.py --runs 500
	$(BIN)/python benchmarks/validation_coverage.py --runs 200
	$(BIN)/python benchmarks/oversampling.py --runs 15
	$(BIN)/python benchmarks/false_alarms.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	@echo "Installing howgood into .venv" >&2
	@$(BIN)/python -m pip install --quiet --editable . && touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]' && touch $@
