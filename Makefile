# Needs only Python and make. uv, the dependencies and a browser are fetched when they are missing.
PYTHON ?= python3
UV := $(or $(shell command -v uv),$(CURDIR)/.tools/bin/uv)
BIN := $(CURDIR)/.venv/bin
# Intel Macs and macOS 13 have no onnxruntime for Python 3.14. uv fetches a Python if none here fits.
ifeq ($(shell uname),Darwin)
PYTHON_RANGE := --python '>=3.11,<3.14'
endif
export PATH := $(dir $(UV)):$(PATH)
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo serve test test-all test-quick lint setup dependencies

demo: setup
	@$(BIN)/gofer demo $(ARGS)

serve: setup
	@$(BIN)/gofer serve $(ARGS)

test: setup
	$(BIN)/pytest -n 4 --dist loadfile $(ARGS)

test-all: test

test-quick: setup
	$(BIN)/pytest -n 4 --dist loadfile -m "not slow" $(ARGS)

lint: dependencies
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: dependencies
	@$(BIN)/gofer install-browser

dependencies: $(UV)
	@echo "Installing the dependencies that are missing."
	@$(UV) sync --frozen --all-groups --inexact --no-compile-bytecode --quiet $(PYTHON_RANGE)

$(CURDIR)/.tools/bin/uv:
	@echo "uv was not found; fetching it into .tools."
	@mkdir -p .tools
	@{ $(PYTHON) -m pip install --quiet --disable-pip-version-check --upgrade --target .tools uv \
	|| { $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv; } \
	|| $(PYTHON) -c "import sys, urllib.request as r; sys.tracebacklimit = 0; \
	sys.stdout.buffer.write(r.urlopen(r.Request('https://astral.sh/uv/install.sh', headers={'User-Agent': 'make'})).read())" \
	| UV_UNMANAGED_INSTALL=.tools/bin sh; } >.tools/uv.log 2>&1 || true
	@test -x $@ || { tail -n 1 .tools/uv.log; \
	echo "uv could not be fetched (see .tools/uv.log); install it, or pip, and run make again."; exit 1; }
