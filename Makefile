PYTHON ?= python3
# The corpus, which only `bundles` and `bench` read.
DATA ?= ../shared/data
BIN := .venv/bin
EXTRAS := --extra research --group dev
# uv writes no bytecode unasked. Where Python may not write it either, every start would compile its imports.
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode --constraints requirements.lock
# The models' tests compute while the others mostly wait, so the two run side by side.
MODEL_TESTS := tests/models tests/papers tests/docs/test_researchers.py
SIDE_BY_SIDE := $(MAKE) --no-print-directory --jobs=2 --output-sync=target

.PHONY: install demo test exported test-models test-services lint browser bench chaos bundles lock

install: .venv/installed

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Handrail needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[research]' --group dev
	@touch $@

demo: install
	@exec $(BIN)/handrail demo

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

browser:
	@command -v chromium >/dev/null || { \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update -qq && $$sudo apt-get install -y -qq chromium; \
	} || { echo "The tests need chromium on the PATH: install it." >&2; exit 1; }

test: .venv/installed-dev browser
	$(SIDE_BY_SIDE) lint exported
	$(SIDE_BY_SIDE) test-models test-services

exported:
	$(BIN)/handrail models

test-models:
	$(BIN)/pytest $(MODEL_TESTS)

test-services:
	$(BIN)/pytest $(addprefix --ignore=,$(MODEL_TESTS))

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(DATA)

chaos: .venv/installed-dev
	$(BIN)/python -m benchmarks.chaos

bundles: bundle-en bundle-zh

ARCH_en := bert-cnn
ARCH_zh := dual-channel

bundle-%: install
	$(BIN)/handrail train $(DATA)/train models/invented/train --labels models/labels.csv \
		--dev $(DATA)/dev --dev models/invented/dev --arch $(ARCH_$*) --lang $* --out build/bundles/$*
	rm -r models/bundles/$*
	mv build/bundles/$* models/bundles/$*

lock: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml $(EXTRAS) --universal --python-version 3.11 --no-header --no-annotate \
		--quiet --output-file requirements.lock
