PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The extras get an environment of their own, because RLlib holds gymnasium back at 1.2.2.
EXTRAS_VENV ?= .venv-extras
EXTRAS_BIN := $(EXTRAS_VENV)/bin
INSTALL := install --quiet --constraint constraints.txt --editable
# $(call check_python,INTERPRETER,ADVICE)
check_python = @$(1) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' \
	|| { echo "$(1) is not Python 3.11 to 3.14: $(2)" >&2; exit 1; }

.PHONY: train test test-slow test-extras lint bench bench-frameworks

train: $(VENV)/.dev
	$(BIN)/marjapussi train quick_4p
	$(BIN)/marjapussi train quick_3p

test: $(VENV)/.dev
	$(BIN)/pytest -m "not slow"

test-slow: $(VENV)/.dev
	$(BIN)/pytest -m slow

# Needs Linux, with Chromium and iproute2.
test-extras: $(EXTRAS_VENV)/.all
	.ci/loopback $(EXTRAS_BIN)/pytest tests/integrations tests/table/web
	.ci/loopback $(EXTRAS_BIN)/pytest -m "not slow"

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
	$(call check_python,$(PYTHON),name one as in make PYTHON=python3.12)
	$(PYTHON) -m venv $*

# A stamp for each extra that has been installed.
$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(call check_python,$(BIN)/python,delete $(VENV) and run make again)
	$(BIN)/pip $(INSTALL) ".[$*]"
	touch $@

$(EXTRAS_VENV)/.all: pyproject.toml constraints.txt | $(EXTRAS_BIN)/pip
	$(call check_python,$(EXTRAS_BIN)/python,delete $(EXTRAS_VENV) and run make again)
	$(EXTRAS_BIN)/pip $(INSTALL) ".[dev,dev-browser,onnx,openspiel,rllib,sb3,table,tianshou,torchrl]"
	touch $@
