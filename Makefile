PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The extras get an environment of their own, because RLlib holds gymnasium back at 1.2.2.
EXTRAS_VENV ?= .venv-extras
EXTRAS_BIN := $(EXTRAS_VENV)/bin
INSTALL := install --quiet --constraint constraints.txt --editable
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
ALSO_WITH_EXTRAS := tests/envs tests/compat/test_formats.py tests/compat/test_stored_files.py tests/test_benchmarks.py

.PHONY: train test test-slow test-extras lint bench bench-frameworks

train: $(VENV)/.dev
	$(BIN)/marjapussi train quick_4p
	$(BIN)/marjapussi train quick_3p

test: $(VENV)/.dev
	$(BIN)/pytest $(PARALLEL) -m "not slow"

test-slow: $(VENV)/.dev
	$(BIN)/pytest $(PARALLEL) -m slow

# Needs Linux, with Chromium and iproute2. The second line has the quick tests that use gymnasium or an extra.
test-extras: $(EXTRAS_VENV)/.all
	.ci/loopback $(EXTRAS_BIN)/pytest $(PARALLEL) --dist loadfile tests/integrations tests/table/web
	.ci/loopback $(EXTRAS_BIN)/pytest $(PARALLEL) -m "not slow" $(ALSO_WITH_EXTRAS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/speed.py

bench-frameworks: $(EXTRAS_VENV)/.all
	.ci/loopback $(EXTRAS_BIN)/python benchmarks/frameworks.py

$(BIN)/pip $(EXTRAS_BIN)/pip: %/bin/pip:
	$(PYTHON) -m venv $*

# A stamp for each extra that has been installed.
$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip $(INSTALL) ".[$*]"
	touch $@

$(EXTRAS_VENV)/.all: pyproject.toml constraints.txt | $(EXTRAS_BIN)/pip
	$(EXTRAS_BIN)/pip $(INSTALL) ".[dev,dev-browser,onnx,openspiel,rllib,sb3,table,tianshou,torchrl]"
	touch $@
