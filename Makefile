PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
WORKERS ?= logical
PYTEST = -m pytest -q -n $(WORKERS) --maxprocesses 4
LOWEST = build/lowest

.PHONY: demo test test-bounds test-lowest lint bench

demo: $(VENV)/.has-plot
	$(BIN)/skittish drive --navigator skittish --navigator mppi --replay build/demo.html --force

test: $(VENV)/.has-test
	$(BIN)/python $(PYTEST)

# Kernels do not check their indices. Here they are compiled again with checks, and a stray one raises IndexError.
test-bounds: $(VENV)/.has-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python $(PYTEST)

# The tests on the oldest release of each dependency that pyproject.toml allows. Use the oldest Python that it allows.
test-lowest: | $(BIN)/python
	$(BIN)/python -m pip install --quiet "uv>=0.8"
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[test]"
	$(LOWEST)/bin/python $(PYTEST)

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
