# `make` builds target/release. ARCHITECTURE.md lists the other targets.

.PHONY: all demo demo-training english header test test-rust test-c test-encoders test-scorer lint format accuracy \
    bench bench-training bench-joint bench-described bench-index

RELEASE := $(abspath $(or $(CARGO_TARGET_DIR),target))/release
NLI := cross-encoder/nli-MiniLM2-L6-H768
MINILM := sentence-transformers/all-MiniLM-L6-v2

all: nvcc
	cargo build --release --locked
	ln -sf librelata.so $(RELEASE)/librelata.so.1

include make/cuda.mk

demo: all
	@echo; fold -s examples/sample/story.txt; echo
	$(RELEASE)/relata extract english examples/sample/story.txt --format csv | cut -d, -f1-4

demo-training: all
	cargo build --release --example relations
	rm -f target/demo.index
	$(RELEASE)/relata index examples/sample/train.jsonl --out target/demo.index
	@echo; echo "The index, which needs no download:"
	@$(RELEASE)/examples/relations target/demo.index examples/sample/unseen.jsonl
	@echo
	$(RELEASE)/relata train examples/sample/train.jsonl --encoder $(MINILM) --out target/demo-model
	@echo; echo "The model:"
	@$(RELEASE)/examples/relations target/demo-model examples/sample/unseen.jsonl
	@echo; fold -s examples/sample/story.txt; echo
	$(RELEASE)/relata extract target/demo-model examples/sample/story.txt \
	    --entities examples/sample/names.csv --format csv | cut -d, -f1-4

english: all
	python3 models/recipe/make_english.py $(RELEASE)/relata $(DATA) target/english models/english

header: nvcc
	RELATA_WRITE_HEADER=1 cargo test --release --test api the_header_is_fresh

# ---- C programs ---------------------------------------------------------------------------------

C_FLAGS := -std=c11 -g -O1 -Wall -Wextra -Wpedantic -Werror -Iinclude
LINK := -L$(RELEASE) -Wl,-rpath,$(RELEASE) -lrelata -pthread
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
C_TESTS := $(patsubst tests/c/%.c,target/c/%,$(wildcard tests/c/*.c))

target/score_bags: examples/score_bags.c include/relata.h | all
	$(CC) $(C_FLAGS) $< -o $@ $(LINK)

target/c/%: tests/c/%.c $(wildcard tests/c/*.h) include/relata.h | all
	mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(SANITIZE) $< -o $@ $(LINK)

include make/install.mk make/bindings.mk make/spark.mk make/python.mk
include make/abuse.mk

# ---- Tests --------------------------------------------------------------------------------------

test: lint test-rust test-gpu-script test-c test-bindings test-spark test-python

# The unit tests need their own build of the crate, and optimising it takes longer than they do.
test-rust: nvcc stand-in
	$(WITH_STAND_IN) cargo test --release --locked --lib --config profile.release.package.relata.opt-level=0
	$(WITH_STAND_IN) cargo test --release --locked --test '*'
	cargo test --release --locked --doc

test-c: $(C_TESTS) target/score_bags
	set -e; for test in $(C_TESTS); do $$test tests/fixtures; done
	$(CXX) -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ include/relata.h
	sh tests/c/library.sh $(RELEASE) target/score_bags
	python3 tests/bindings/host_sqlite.py $(RELEASE)/librelata.so

test-encoders: nvcc target/pytorch/installed
	rm -rf target/encoders target/recognizer target/entailment
	target/pytorch/bin/python tests/reference/checkpoints.py target/encoders \
	    $(MINILM) google-bert/bert-base-uncased dslim/bert-base-NER google-bert/bert-base-cased \
	    google-bert/bert-base-multilingual-cased \
	    sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 FacebookAI/roberta-base \
	    FacebookAI/xlm-roberta-base distilbert/distilbert-base-uncased $(NLI)
	target/pytorch/bin/python tests/reference/real_recognizer.py target/recognizer \
	    dslim/bert-base-NER examples/sample/train.jsonl
	target/pytorch/bin/python tests/reference/entailment.py target/entailment $(NLI)
	RELATA_ENCODERS=target/encoders RELATA_RECOGNIZER=target/recognizer \
	    RELATA_ENTAILMENT=target/entailment \
	    cargo test --release --test api transformers -- --ignored --nocapture

test-scorer: nvcc
	RELATA_SCORER_EXAMPLES=$(abspath $(EXAMPLES)) cargo test --release --test api official_scorer -- --ignored

# ---- Formatters and linters ---------------------------------------------------------------------

LINTERS := target/linters/bin
C_SOURCES = $(shell find benches bindings examples fuzz kernels tests -type f | grep -E '\.(c|h|cpp|hpp|cu|cuh)$$')

# Clippy does not read the compiled kernels, so an empty NVCC spares it the wait for them.
CLIPPY := NVCC= cargo clippy --release

lint: target/linters/installed lint-bindings lint-spark lint-python
	cargo fmt --check
	$(CLIPPY) --locked --all-targets -- -D warnings
	$(LINTERS)/clang-format --dry-run --Werror $(C_SOURCES)
	$(LINTERS)/ruff format --check
	$(LINTERS)/ruff check
	$(LINTERS)/mypy

format: target/linters/installed format-bindings format-spark
	cargo fmt
	$(LINTERS)/clang-format -i $(C_SOURCES)
	$(LINTERS)/ruff format

target/linters/installed: REQUIREMENTS := .ci/linters.txt
target/linters/installed: .ci/linters.txt
target/pytorch/installed: REQUIREMENTS := benches/peers/requirements.txt
target/pytorch/installed: benches/peers/requirements.txt
target/linters/installed target/pytorch/installed:
	python3 -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r $(REQUIREMENTS)
	touch $@

# ---- Benchmarks: docs/accuracy.md, docs/performance.md and docs/index.md ------------------------

PEERS := PYTHONPATH=tests/reference target/pytorch/bin/python

accuracy: all
	python3 benches/accuracy $(RELEASE)/relata $(SPLITS) $(CONLL04) target/accuracy $(CHECKS)
	$(if $(CHECKS),,cargo bench --bench index_accuracy -- $(abspath $(SPLITS)))

bench-index: all target/pytorch/installed
	cargo bench --bench index_accuracy -- $(abspath $(SPLITS))
	cargo bench --bench index_reliability -- $(abspath $(SPLITS))
	$(PEERS) benches/peers/minhash.py $(RELEASE)/relata $(SPLITS)
	cargo bench --bench index_scale -- $(abspath $(SPLITS))
	cargo bench --bench suggest -- $(abspath $(SPLITS))

bench: all target/pytorch/installed target/peak
	$(PEERS) benches/peers/cpu_encoder.py $(RELEASE) target/peak target/peers docs/images/cpu.png
	python3 benches/peers/cpu_facts.py $(RELEASE)/relata

target/peak: benches/peak.c
	$(CC) $(C_FLAGS) -O2 -march=native -ffp-contract=fast $< -o $@

bench-training: all target/pytorch/installed
	$(PEERS) benches/peers/training.py $(RELEASE)/relata $(MINILM) $(DATA)

bench-described: all target/pytorch/installed
	$(PEERS) benches/peers/described_speed.py $(RELEASE)/relata $(NLI) $(CONLL04)

bench-joint: all target/pytorch/installed
	$(PEERS) benches/peers/joint_training.py $(RELEASE)/relata $(MINILM) $(DATA)
