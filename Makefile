PYTHON ?= python3
BIN := .venv/bin
# Tests and notebooks start hundreds of processes, each of which would compile all its Python again.
unexport PYTHONDONTWRITEBYTECODE
# pip would make bytecode on one core, and for the libraries' own tests too. A file that fails is one that nothing imports.
INSTALL := $(BIN)/pip install -q --no-compile -c constraints.txt -e
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib || true

.PHONY: report test test-slow lint bench docs pins

report: .venv/.installed
	$(BIN)/boardsim report

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup -m "not slow"

# Whole reports, browsers, clusters, and every game compiled a second time with bounds checked.
test-slow: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(INSTALL) ".[bench]"
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/waiting.py
	$(BIN)/python benchmarks/exploring.py
	$(BIN)/python benchmarks/python_games.py
	$(BIN)/python benchmarks/strength.py connect_four 60

# Rewrites the tables of dials and metrics in docs/games, and the reference, from the code.
docs: .venv/.installed
	$(BIN)/python docs/tables.py
	$(BIN)/python docs/reference.py

# A NumPy that supports Python 3.11 has no wheel for 3.15, so there pip picks the versions.
pins: .venv/.dev
	{ echo '# The versions that the tests ran with. "make pins" writes this file.'; \
	  $(BIN)/pip list --format=freeze --exclude boardsim --exclude pip --exclude setuptools \
	  | sed 's/$$/; python_version < "3.15"/'; } > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "boardsim needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	$(COMPILE)
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[dev]"
	$(COMPILE)
	touch $@ .venv/.installed
