PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format bench soak

demo: .venv/.run
	@$(BIN)/decisis demo

test: .venv/.test
	$(BIN)/pytest -q -n auto $(TEST_OPTIONS)

soak: .venv/.test
	$(BIN)/pytest -q -s tests/engine/test_kills.py --kills 200 --require-postgresql

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

format: .venv/.lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/.bench
	$(BIN)/python -m benchmarks

.PHONY: fuzz
fuzz: .venv/.test .venv/.fuzz
	PYTHONPATH=tests $(BIN)/python -m fuzz $(FUZZ)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

# One stamp for each extra: .venv/.test, .venv/.lint, .venv/.bench
.venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e ".[$*]"
	@touch $@
