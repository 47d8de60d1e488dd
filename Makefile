PYTHON ?= python3
# For a CPU-only torch on Linux: TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
# Overrides for the spaCy project, such as VARS="--vars.corpus litbank".
VARS ?=

TORCH := torch==2.13.0
BIN := .venv/bin
# Python compiles the modules that it imports, and those are few of all that are installed.
INSTALL := $(BIN)/python -m pip install --no-compile
# Without that cache, each process of a test would compile torch again.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: run test test-all lint docs

run: .venv/installed
	$(BIN)/python -m spacy project run all . $(VARS)

test: lint docs
	$(PYTEST) -m "not slow"

test-all: lint docs .venv/installed-slow-tests
	$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

.venv/installed: setup.cfg setup.py constraints.txt Makefile $(wildcard spacy_mdrnn/engine/kernel/*)
	$(PYTHON) -m venv .venv
	$(INSTALL) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) $(TORCH)
	$(INSTALL) -c constraints.txt -e . -e pipelines/en_mg_web -e pipelines/en_mg_literary -e pipelines/de_mg_web
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) -c constraints.txt -e ".[dev]"
	touch $@

.venv/installed-slow-tests: .venv/installed-dev
	$(INSTALL) -c constraints.txt -e ".[slow-tests]"
	touch $@
