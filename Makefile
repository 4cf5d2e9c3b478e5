PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
# The program itself: npm's wrapper script exits with 0 whatever Forge says.
FORGE = $(firstword $(shell ls node_modules/@foundry-rs/forge-*/bin/forge))

.PHONY: play setup contracts format lint test test-all bench

play: .tools/runtime.stamp
	$(BIN)/plyproof play

setup: .tools/dev.stamp .tools/node.stamp

contracts: setup
	$(BIN)/python scripts/compile.py

format: setup
	$(BIN)/ruff check --fix --quiet
	$(BIN)/ruff format
	$(FORGE) fmt

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(FORGE) fmt --check
	node_modules/.bin/solhint --disc --noPoster --max-warnings 0 'contracts/**/*.sol'

test: lint
	$(BIN)/pytest -n auto

test-all: test
	$(BIN)/pytest -n auto -m sweep

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv==0.13.15

.tools/runtime.stamp: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --inexact --no-default-groups --python $(PYTHON)
	touch $@

.tools/dev.stamp: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --all-groups --python $(PYTHON)
	touch $@

.tools/node.stamp: package-lock.json | $(UV)
	npm ci --no-audit --no-fund
	touch $@
