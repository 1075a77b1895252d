PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint pytest

demo: .venv/installed
	$(BIN)/activelearn demo

test: lint pytest

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Many tests wait for a browser or a process, so three workers keep two cores busy.
pytest: .venv/installed-test
	$(BIN)/pytest -q -n 3 --dist worksteal

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

# uv installs the tests' many packages in a tenth of pip's time.
.venv/installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q "uv>=0.11"
	$(BIN)/uv pip install -q --system-certs --python $(BIN)/python -e '.[test]'
	touch $@ .venv/installed
