# Needs only Python and make. uv, the dependencies and a browser are fetched when they are missing.
PYTHON ?= python3
UV := $(or $(shell command -v uv),$(CURDIR)/.tools/bin/uv)
BIN := $(CURDIR)/.venv/bin
export PATH := $(dir $(UV)):$(PATH)
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo serve test test-all test-quick lint setup dependencies

demo: setup
	$(BIN)/gofer demo $(ARGS)

serve: setup
	$(BIN)/gofer serve $(ARGS)

test: setup
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

test-all: test

test-quick: setup
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow" $(ARGS)

lint: dependencies
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: dependencies
	@$(BIN)/gofer install-browser

dependencies: $(UV)
	@echo "Installing the dependencies that are missing."
	@$(UV) sync --frozen --all-groups --inexact --no-compile-bytecode --quiet

$(CURDIR)/.tools/bin/uv:
	@echo "uv was not found; fetching it into .tools."
	@$(PYTHON) -m pip install --quiet --disable-pip-version-check --target .tools uv \
	|| { $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv; } \
	|| $(PYTHON) -c "import sys, urllib.request as r; \
	sys.stdout.buffer.write(r.urlopen(r.Request('https://astral.sh/uv/install.sh', headers={'User-Agent': 'make'})).read())" \
	| UV_UNMANAGED_INSTALL=.tools/bin sh
	@test -x $@ || { echo "uv could not be fetched; install it, or pip, and run make again."; exit 1; }
