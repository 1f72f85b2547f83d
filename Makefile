PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
# The tests' settings ignore whatever installation this shell is set up for.
SCHEMA := $(BIN)/python -m django spectacular --settings tests.settings

.PHONY: setup demo test test-all test-kills test-image amd-smi bench lint schema release-sample requirements

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Rackproof needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: setup
	$(BIN)/rackproof demo $(ARGS)

test: setup
	$(PYTEST) -m "not (system or slow)" $(ARGS)

test-all: setup .venv/torch/installed
	$(PYTEST) $(ARGS)

test-kills: setup
	FAULTS_KILLS=100 $(BIN)/pytest tests/faults/test_kills.py -s

# Builds deploy/Dockerfile and starts it. Needs root, Podman, debootstrap, and Debian's and PyPI's packages.
test-image: setup
	$(BIN)/pytest tests/production/image.py $(ARGS)

# Unpacks AMD's own command for the tests, from a Debian release that has it. Nothing is installed.
SUITE ?= trixie
AMD_SMI := $(CURDIR)/.venv/amd-smi/$(SUITE)
APT := apt-get -qq -o Dir=$(AMD_SMI)/apt -o Dir::State=. -o Dir::Cache=. -o Dir::Etc=. -o Dir::State::status=/dev/null
amd-smi: setup
	mkdir -p $(addprefix $(AMD_SMI)/apt/,lists/partial preferences.d)
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $(SUITE) main" > $(AMD_SMI)/apt/sources.list
	cd $(AMD_SMI)/apt && $(APT) update && $(APT) download amd-smi && dpkg --extract amd-smi_*.deb ..
	rm -r $(AMD_SMI)/apt

bench: setup .venv/bench/installed .venv/torch/installed
	$(BIN)/python -m bench $(ARGS)

.venv/bench/installed: bench/requirements.txt
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/pip install --quiet --requirement bench/requirements.txt
	touch $@

# For the tests and benchmarks only: the product never needs PyTorch.
.venv/torch/installed: tests/requirements-torch.txt
	$(PYTHON) -m venv .venv/torch
	.venv/torch/bin/pip install --quiet --requirement tests/requirements-torch.txt
	touch $@

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings
	@$(SCHEMA) | diff -u docs/openapi.yaml - || { echo "docs/openapi.yaml is out of date. Run: make schema" >&2; exit 1; }

# After a change to the API. Released calls, fields and names must stay, so the difference should only add.
schema: setup
	$(SCHEMA) --file docs/openapi.yaml

# Just before a release: stores this version's sample in tests/releases/samples, for later ones to open. Needs `unshare`.
release-sample: setup
	$(BIN)/python -m tests.releases.making

# After a change to pyproject.toml.
requirements:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate pyproject.toml -o requirements.txt
