PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-debian lint format bench soak

demo: .venv/.run
	@$(BIN)/decisis demo

# Many tests start the command, which would compile itself each time where Python keeps no byte code.
test: .venv/.test .venv/generator/.ready .venv/trestle/.ready
	$(BIN)/python -m compileall -q api connectors engine formats ontology queries
	$(BIN)/pytest -q -n auto --dist worksteal $(TEST_OPTIONS)

# Debian 12 ships Python 3.11.2, whose regular expressions differ from those of later releases.
test-debian: .venv/debian/.ready
	.venv/debian/bin/pytest -q -n auto -k "not postgresql" tests/adr tests/formats tests/planning/test_text.py

soak: .venv/.test
	$(BIN)/pytest -q -s tests/engine/test_kills.py tests/engine/test_formats.py -k killed \
		--kills 200 --require-postgresql

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

format: .venv/.lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/.bench .venv/trestle/.ready
	$(BIN)/python -m benchmarks

.PHONY: fuzz
fuzz: .venv/.test .venv/.fuzz
	PYTHONPATH=tests $(BIN)/python -m fuzz $(FUZZ)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

# The client generator wants an older httpx than decisis is tested with, so it lives apart.
.venv/generator/.ready: | $(BIN)/pip
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/pip install -q openapi-python-client==0.29.1
	@touch $@

# compliance-trestle is only ever run as a program, and brings many packages of its own.
.venv/trestle/.ready: | $(BIN)/pip
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/pip install -q compliance-trestle==5.2.0
	@touch $@

.venv/debian/.ready: pyproject.toml constraints.txt
	/usr/bin/python3 -m venv $(@D)
	$(@D)/bin/pip install -q -c constraints.txt -e ".[postgres]" hypothesis jsonschema pytest pytest-xdist
	@touch $@

# One stamp for each extra: .venv/.test, .venv/.lint, .venv/.bench
.venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[$*]"
	@touch $@
