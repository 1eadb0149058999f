PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--no-annotate --custom-compile-command "make lock" pyproject.toml
PYTEST := $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile

# Without cached bytecode, every process that the service or a test starts compiles Django afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test drills lint dev compare lock

run: .venv/service.installed
	$(BIN)/dominoes-service up $(ARGS)

# Everything on the embedded default, then the tests that use a database again on PostgreSQL.
test: dev
	$(PYTEST) -m "not drill"
	DOMINOES_TEST_DATABASE=postgres $(PYTEST) -m "not drill"

drills: dev
	$(PYTEST) -m drill

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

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
