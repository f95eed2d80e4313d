PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: study test test-slow lint gate bench prove qubic-suite connect-four-suite pons

study: .venv/.product
	$(BIN)/plymark run shift-three

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

test-slow: .venv/.dev
	$(BIN)/pytest -q -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

gate: .venv/.product
	$(BIN)/plymark check --config .ci/gate/plymark.toml --strict

BENCH ?= shift_three scale bots qubic connect_four games matches
bench: .venv/.peers
	@for name in $(BENCH); do echo "== $$name"; $(BIN)/python benchmarks/$$name.py || exit 1; done

prove: .venv/.product
	$(BIN)/python -m plymark.oracle.qubic.prove

qubic-suite: .venv/.product
	$(BIN)/python -m plymark.oracle.qubic.build_suite

connect-four-suite: .venv/.dev
	$(BIN)/python -m plymark.oracle.connect_four.build_suite

pons: .venv/.dev
	$(BIN)/pytest -q -m "" tests/oracle/connect_four/test_connect_four_pons.py

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | .venv/pyvenv.cfg
	@echo "Installing Plymark into .venv"
	@$(INSTALL) -e .
	@touch $@

.venv/.dev: pyproject.toml | .venv/pyvenv.cfg
	@echo "Installing Plymark and its test tools into .venv"
	@$(INSTALL) -e ".[dev]"
	@touch $@ .venv/.product

# The benchmarks' peers. BitBully is AGPL, so it is never a dependency.
.venv/.peers: .venv/.dev
	@$(INSTALL) easyAI bitbully
	@touch $@
