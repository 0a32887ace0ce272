# COMET needs numpy 1, which has no build for Python 3.13.
PYTHON ?= $(shell for python in python3 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' 2>/dev/null \
	&& echo $$python && break; done)
EXTRAS := dev$(shell command -v nvidia-smi >/dev/null && echo ,gpu)
BIN := .venv/bin
INSTALLED := .venv/installed
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: results setup test test-slow lint bench

results: $(INSTALLED)
	$(BIN)/tstbt run
	@echo "The tables are in reports/demo/report.html. For MLflow: $(BIN)/tstbt ui"

setup: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(CASE)

$(INSTALLED): pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "tstbt needs Python 3.11 or 3.12: make PYTHON=/path/to/python3.12"; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
# fairseq's own list of dependencies cannot be resolved; pyproject.toml holds what it really needs.
	$(BIN)/python -m pip install --quiet --no-deps fairseq==0.12.2
	touch $@
