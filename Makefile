# `make run` builds and starts Recall, and `make test` checks everything. Both first install what they need.

UI := ui/dist/index.html
AGENTS := src-tauri/crates/testkit/agents
PYTHON := target/python/bin
EXAMPLE := cargo run --locked --package recall-testkit --example

.PHONY: run build test lint demo bench prices build-packages test-packages

run: build
	@scripts/start target/release

build: build-packages $(UI)
	cargo build --locked --release --package recall-cli --package recall-app --features builtin-embeddings

test: lint test-packages $(AGENTS)/node_modules/.package-lock.json
	npm --prefix ui test
	cargo test --locked --workspace --no-fail-fast

lint: build-packages $(UI) $(PYTHON)/ruff
	cargo fmt --all --check
	npm --prefix ui run lint
	npm --prefix ui run check
	ui/node_modules/.bin/tsc --project hooks
	$(PYTHON)/ruff check --no-cache scripts hooks
	$(PYTHON)/ruff format --no-cache --check scripts hooks
	$(PYTHON)/mypy --strict --cache-dir target/mypy scripts hooks
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings

demo: build-packages $(UI)
	cargo build --locked --package recall-cli --package recall-app
	$(EXAMPLE) demo -- target/debug/recall target/debug/recall-app

# For example: make bench ARGS="--peer PATH --chats 300 --only search"
bench: build test-packages
	cargo run --locked --release --package recall-bench -- target/release/recall --app target/release/recall-app $(ARGS)

prices: $(PYTHON)/ruff
	$(PYTHON)/pip install --quiet --upgrade genai-prices
	$(PYTHON)/python scripts/update_prices.py

build-packages:
	@scripts/install-packages build

test-packages:
	@scripts/install-packages test

$(UI): ui/node_modules/.package-lock.json $(shell find ui -path ui/node_modules -prune -o -path ui/dist -prune -o -type f -print)
	npm --prefix ui run build

%/node_modules/.package-lock.json: %/package-lock.json
	npm ci --prefix $*

$(PYTHON)/ruff: scripts/requirements.txt | test-packages
	python3 -m venv target/python
	$(PYTHON)/pip install --quiet --requirement $<
	@touch $@
