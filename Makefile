PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint pytest

demo: .venv/installed
	$(BIN)/activelearn demo

# The linters use one core, so they run beside the tests.
test: .venv/installed-test
	$(MAKE) -j 2 lint pytest

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/installed-test
	$(BIN)/pytest -q -n 2 --dist worksteal

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[test]'
	touch $@ .venv/installed
