PYTHON ?= python3
VENV ?= .venv
PORT ?= 8000

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip --quiet --disable-pip-version-check install --only-binary :all:
PACKAGED := app model indexer expander webui

.PHONY: run test lint install install-dev pins FORCE

# make run [FROM=path] [PORT=8000], or make run FROM=registry [CONDITION=cancer] [STATUS=open]
run: export TRIALSIFT_CONDITION ?= $(CONDITION)
run: export TRIALSIFT_STATUS ?= $(STATUS)
run: install
	exec $(BIN)/trialsift up $(FROM) --port $(PORT)

test: install-dev
	$(BIN)/pytest $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p trialsift
	$(BIN)/mypy benchmarks
	$(BIN)/lint-imports --no-logo

install: $(VENV)/installed
install-dev: $(VENV)/installed-dev

# Writes the newest versions that pyproject.toml allows into constraints.txt.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip --quiet install '.[dev]'
	build/pins/bin/python -m pip freeze --exclude trialsift > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("Python 3.11 to 3.14 is needed; name it with PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

# The editable install links each file, so it is repeated whenever the list of files changes.
$(VENV)/files: FORCE | $(BIN)/python
	@find $(PACKAGED) -type f -not -path '*/__pycache__/*' | sort > $@.new
	@if cmp -s $@.new $@ && ls -d build/__editable__.trialsift-* >/dev/null 2>&1; then rm $@.new; else mv $@.new $@; fi

$(VENV)/installed: pyproject.toml constraints.txt $(VENV)/files
	$(INSTALL) -c constraints.txt -e . --config-settings editable_mode=strict
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(INSTALL) -c constraints.txt -e '.[dev]' --config-settings editable_mode=strict
	@touch $@
