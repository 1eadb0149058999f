PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--no-annotate --custom-compile-command "make lock" pyproject.toml

.PHONY: run test lint dev compare lock

run: .venv/service.installed
	$(BIN)/dominoes-service up $(ARGS)

test: dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

dev: .venv/dev.installed

compare: .venv/compare.installed

lock: $(BIN)/uv
	$(COMPILE) --output-file requirements/service.lock
	$(COMPILE) --group dev --constraints requirements/service.lock --output-file requirements/dev.lock
	$(COMPILE) --group compare --constraints requirements/dev.lock --output-file requirements/compare.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/%.installed: requirements/%.lock pyproject.toml | $(BIN)/uv
	$(INSTALL) --require-hashes --requirements $<
	$(INSTALL) --no-deps --editable .
	touch $@
