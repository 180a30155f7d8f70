# `make run` builds and starts Recall, and `make test` checks everything. Both first install what they need.

UI := ui/dist/index.html
AGENTS := src-tauri/crates/testkit/agents
PYTHON := target/python/bin
TOOLS := target/tools/bin
# CI never skips what needs these.
HAS_TOOLS := $(CI)$(shell command -v micromamba)
SHELL_SCRIPTS := $(shell grep -rlI '^.!/bin/sh' .ci icons installers scripts)
EXAMPLE := cargo run --locked --package recall-testkit --example

.PHONY: run build embeddings install dist test test-embeddings lint lint-packaging check-platforms test-wine demo bench prices secret-shapes advisories notices build-packages test-packages

# These look for the programs in target, wherever Cargo would put them otherwise.
build embeddings demo: export CARGO_TARGET_DIR := $(CURDIR)/target

run: build
	@scripts/start target/release

build: build-packages $(UI)
	@test -x target/release/recall-app || echo "The first build takes a while: the README says how long. Later ones compile only what changed."
	cargo build --locked --release --package recall-cli --package recall-app

# The program that runs the built-in model for search by meaning. Installing and packaging include it.
embeddings: build-packages
	cargo build --locked --release --package recall-embed

# For one user, in ~/.local. For another place: make install ARGS="--prefix FOLDER"
install: notices
	rm -rf target/stage/user
	installers/stage app target/release target/stage/user
	installers/install.sh --from target/stage/user $(ARGS)

dist: notices
	installers/build

notices: build embeddings
	python3 scripts/notices.py target/release/libraries.md

test: lint test-packages $(AGENTS)/node_modules/.package-lock.json
	npm --prefix ui test
	cargo test --locked --workspace --exclude recall-embed --no-fail-fast

# Apart from `make test`, since it takes minutes to build and downloads a model of 91 MB.
test-embeddings:
	cargo test --locked --package recall-embed

lint: test-packages $(UI) $(PYTHON)/ruff $(if $(HAS_TOOLS),lint-packaging)
	$(if $(HAS_TOOLS),,@echo "skipped: the tests on an S3 server and the lints of scripts, workflows and licences, whose tools micromamba would fetch")
	cargo fmt --all --check
	npm --prefix ui run lint
	npm --prefix ui run check
	ui/node_modules/.bin/tsc --project hooks
	$(PYTHON)/ruff check --no-cache scripts hooks
	$(PYTHON)/ruff format --no-cache --check scripts hooks
	$(PYTHON)/mypy --strict --cache-dir target/mypy scripts hooks
	cargo clippy --locked --workspace --all-targets -- -D warnings

lint-packaging: $(TOOLS)/actionlint
	$(TOOLS)/shellcheck $(SHELL_SCRIPTS)
	$(TOOLS)/actionlint -shellcheck $(TOOLS)/shellcheck
	$(TOOLS)/cargo-deny --locked check --hide-inclusion-graph licenses

check-platforms: $(UI)
	scripts/check-platforms

# The Windows command, built here and used under Wine. Apart from `make test`, since it first builds that and a git.
test-wine:
	@scripts/install-packages wine
	scripts/wine/build target/wine
	python3 scripts/wine/scenario.py target/wine/bin

demo: build-packages $(UI)
	cargo build --locked --package recall-cli --package recall-app
	$(EXAMPLE) demo -- target/debug/recall target/debug/recall-app

# For example: make bench ARGS="--peer PATH --chats 300 --only search"
bench: build test-packages
	cargo run --locked --release --package recall-bench -- target/release/recall --app target/release/recall-app $(ARGS)

prices: $(PYTHON)/ruff
	$(PYTHON)/pip install --quiet --upgrade genai-prices
	$(PYTHON)/python scripts/update_prices.py

# The newest release of Betterleaks, or: make secret-shapes BETTERLEAKS=PATH_OF_A_CLONE
BETTERLEAKS ?= https://github.com/betterleaks/betterleaks
secret-shapes:
	rm -rf target/betterleaks.git
	git clone --quiet --bare --filter=blob:none $(BETTERLEAKS) target/betterleaks.git
	tag=$$(git -C target/betterleaks.git describe --tags --abbrev=0) && \
		git -C target/betterleaks.git show $$tag:config/betterleaks.toml >target/betterleaks.toml && \
		python3 scripts/update_secret_shapes.py target/betterleaks.toml $$tag

# These ask RustSec and npm, so their result changes with the day and they are no part of `make test`.
advisories: $(TOOLS)/actionlint
	$(TOOLS)/cargo-deny --locked check --hide-inclusion-graph advisories
	npm audit --prefix ui

build-packages:
	@scripts/install-packages build

test-packages:
	@scripts/install-packages test

$(UI): ui/node_modules/.package-lock.json $(shell find ui -path ui/node_modules -prune -o -path ui/dist -prune -o -type f -print)
	npm --prefix ui run build

ui/node_modules/.package-lock.json: ui/package-lock.json
	npm ci --prefix ui

# This follows the lock file too. `npm ci` would refuse it for lacking the agents' builds for other platforms.
$(AGENTS)/node_modules/.package-lock.json: $(AGENTS)/package-lock.json
	npm install --no-save --prefix $(AGENTS)
	@touch $@

$(TOOLS)/actionlint: scripts/tools.txt | test-packages
	rm -rf target/tools
	micromamba create --yes --quiet --prefix $(CURDIR)/target/tools --override-channels --channel conda-forge --file $<
	@touch $@

$(PYTHON)/ruff: scripts/requirements.txt | test-packages
	python3 -m venv target/python
	$(PYTHON)/pip install --quiet --requirement $<
	@touch $@
