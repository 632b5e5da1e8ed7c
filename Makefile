PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The extras get an environment of their own, because RLlib holds gymnasium back at 1.2.2.
EXTRAS_VENV ?= .venv-extras
EXTRAS_BIN := $(EXTRAS_VENV)/bin
INSTALL := install --quiet --constraint constraints.txt --editable
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
HOST_TESTS := tests/training/test_hosts.py
# The tests that need an extra, and those of the core that the older gymnasium could break.
EXTRAS_TESTS := tests/integrations tests/table/web tests/test_benchmarks.py \
	tests/compat tests/envs tests/test_copies.py $(wildcard tests/games/*/test_*_envs.py)

.PHONY: train test test-slow test-extras test-gpu lint bench bench-frameworks

train: $(VENV)/.dev
	$(BIN)/marjapussi train quick_4p
	$(BIN)/marjapussi train quick_3p

test: $(VENV)/.dev
	$(BIN)/pytest $(PARALLEL) -m "not slow"

# Hosts take a few seconds of silence for a lost rank, so their tests get the cores to themselves.
test-slow: $(VENV)/.dev
	$(BIN)/pytest $(PARALLEL) -m slow --ignore $(HOST_TESTS)
	$(BIN)/pytest $(HOST_TESTS)

# Needs Linux, with Chromium and iproute2. Ray starts workers of its own, so its tests run one at a time.
test-extras: $(EXTRAS_VENV)/.all
	.ci/loopback $(EXTRAS_BIN)/pytest $(PARALLEL) -k "not rllib" $(EXTRAS_TESTS)
	.ci/loopback $(EXTRAS_BIN)/pytest -k rllib tests/integrations

# Needs an NVIDIA GPU, and fails at once without one.
test-gpu: $(VENV)/.dev
	$(BIN)/pytest tests/gpu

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
