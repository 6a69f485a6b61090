PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet -c constraints.txt
# pip compiles what it copies, but not an editable project.
COMPILE := $(BIN)/python -m compileall -q toolkit reports strategies forecasters data

.PHONY: install demo test lint

install: .venv/.installed

demo: .venv/.installed
	$(BIN)/walkcast backtest sample:nasdaq

test: .venv/.developing chromium
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

# mypy and import-linter cannot follow the five folders' mapping, so they read a built copy.
lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(BIN)/python -c "import setuptools; setuptools.setup()" --quiet build_py --build-lib build/lint
	cd build/lint && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache walkcast
	cd build/lint && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

.PHONY: chromium
chromium:
	@command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq chromium; } >/dev/null 2>&1 \
		|| echo "Chromium is not installed, so the browser tests are skipped."

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	$(COMPILE)
	touch $@

.venv/.developing: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	$(COMPILE)
	touch $@ .venv/.installed
