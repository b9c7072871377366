PYTHON ?= python3
BIN := .venv/bin
# Tests and notebooks start hundreds of processes, each of which would compile all its Python again.
unexport PYTHONDONTWRITEBYTECODE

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
	$(BIN)/pip install -q -c constraints.txt -e ".[bench]"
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
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@ .venv/.installed
