PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo examples pictures test lint bench clean

demo: $(VENV)/.installed  ## Build the report of a bundled example into out/demo.
	$(BIN)/reportgen build --config examples/supplement/report.toml -o out/demo

examples: $(VENV)/.installed  ## Build one example of each use into out/.
	$(BIN)/python examples/build.py

pictures: $(VENV)/.installed  ## Draw the pictures of docs/papers.md.
	$(BIN)/python docs/pictures.py

# Many tests start Python anew, and each would compile the package where writing bytecode is switched off.
test: export PYTHONDONTWRITEBYTECODE :=

# FULL=1, as in CI, adds the slow tests and the long simulations, and runs all at full strength.
test: $(VENV)/.developer
ifdef FULL
	FULL_TESTS=1 $(BIN)/pytest -n auto --dist loadfile tests benchmarks/checks
else
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"
endif

lint: $(VENV)/.developer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.developer  ## Time reportgen and its peers; see docs/performance.md.
	$(BIN)/python -m benchmarks.speed $(ARGS)

clean:
	rm -rf $(VENV) build dist out *.egg-info

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "reportgen needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.developer: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed
