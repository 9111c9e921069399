# Every target sets up what it needs in $(VENV). Python 3.11 or newer.
PYTHON ?= python3
VENV ?= .venv
# Set to conda-forge to skip `spacy download`.
PIPELINES_FROM ?= any
BIN = $(VENV)/bin

# Every extra that pyproject.toml declares.
EXTRAS = $(shell $(BIN)/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies'], sep=',')")

.PHONY: demo test lint

demo: $(VENV)/.core
	$(BIN)/bicoref resolve assets/example.txt

test: $(VENV)/.extras
	$(BIN)/python -m pytest

lint: $(VENV)/.extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

$(BIN)/python:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or newer is needed: make PYTHON=python3.11')"
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

# PyTorch comes first and pinned, so that pip takes a CPU build where it is offered one, not the newest CUDA build.
$(VENV)/.extras: $(VENV)/.core
	$(BIN)/python -m pip show --quiet torch 2>/dev/null || $(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet -e ".[$(EXTRAS)]"
	$(BIN)/python scripts/get_pipelines.py --source $(PIPELINES_FROM)
	touch $@
