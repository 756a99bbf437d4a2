# Fuzzing, the soak and the kills, which take too long for `make test`. See docs/testing.md.

.PHONY: fuzz fuzz-parsers soak soak-go soak-java kills lint-fuzz format-fuzz

# ---- Fuzzing ------------------------------------------------------------------------------------

FUZZ_TARGETS := readers stored sheets pipeline c_api
FUZZ_SECONDS := 120

PARSERS_readers := conll descriptions doccano docred dygie fewrel ntriples own-json prodigy pubtator \
    sentences tables triple-list
PARSERS_stored := cache-arrays compact-weights encoder-config index-cache manifest-2
PARSERS_sheets := parquet xlsx

SEEDS_readers := tests/fixtures/formats examples/sample fuzz/seeds/readers
SEEDS_stored := $(wildcard tests/fixtures/model-v*) tests/fixtures/families tests/fixtures/index \
    tests/bindings/recognizer fuzz/seeds/stored
SEEDS_sheets := tests/fixtures/sheets fuzz/seeds/sheets
SEEDS_pipeline := examples/sample
LONGEST_readers := 2048
LONGEST_stored := 32768
LONGEST_sheets := 8192
LONGEST_pipeline := 512
LONGEST_c_api := 512
# Its inputs may use up all memory, so they run in processes that are replaced.
FLAGS_sheets := -fork=1 -ignore_timeouts=0

# Each input is written to a file, which on a disk takes longer than parsing it.
FUZZ_FILES := /dev/shm

fuzz: $(addprefix fuzz-,$(FUZZ_TARGETS))

fuzz-parsers:
	set -e; $(foreach target,$(FUZZ_TARGETS),$(foreach parser,$(PARSERS_$(target)), \
	    $(MAKE) fuzz-$(target) PARSER=$(parser);))

# The library's own lock file, so that what is fuzzed is what is built.
fuzz/Cargo.lock: Cargo.lock
	cp $< $@

# New inputs go in the first folder. Sanitizers need a nightly Rust.
fuzz-%: fuzz/Cargo.lock
	mkdir -p fuzz/corpus/$(or $(PARSER),$*)
	files=$$(mktemp -d -p $(FUZZ_FILES)) && trap 'rm -r $$files' EXIT && \
	NVCC= TMPDIR=$$files cargo fuzz run --sanitizer none --codegen-units 16 \
	    --target-dir target/fuzz $* fuzz/corpus/$(or $(PARSER),$*) $(SEEDS_$*) -- \
	    -dict=fuzz/words.dict -max_total_time=$(FUZZ_SECONDS) -max_len=$(LONGEST_$*) \
	    -len_control=0 -timeout=20 -rss_limit_mb=1024 $(FLAGS_$*)

lint: lint-fuzz
format: format-fuzz

# With the library's own profile and folder, so that most dependencies are not checked again. Nothing
# is linked, so the last variable skips compiling libFuzzer.
lint-fuzz: fuzz/Cargo.lock
	CARGO_PROFILE_RELEASE_OPT_LEVEL=3 CARGO_PROFILE_RELEASE_STRIP=debuginfo \
	    CUSTOM_LIBFUZZER_PATH=unused/libfuzzer.a \
	    $(CLIPPY) --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	rustfmt --check --edition 2024 fuzz/build.rs fuzz/src/*.rs
	$(CC) $(C_FLAGS) -fsyntax-only fuzz/c/calls.c

format-fuzz:
	rustfmt --edition 2024 fuzz/build.rs fuzz/src/*.rs

# ---- The soak and the kills ---------------------------------------------------------------------

MINUTES := 20
KILLS := 200

# Both at once, and both to their end.
soak: stage jar
	$(GO_CACHE) $(GO) build -o $(CURDIR)/target/bindings/soak-go ./internal/soak
	$(MAVEN) --quiet test-compile
	$(MAKE) --jobs=2 --keep-going soak-go soak-java

soak-go:
	target/bindings/soak-go $(TINY_MODEL) $(MINUTES)

# With the heap fixed and touched, only native memory can grow.
soak-java:
	java $(QUICK_JVM) -Xms64m -Xmx64m -XX:+AlwaysPreTouch -Drepository.root=. \
	    -cp target/relata.jar:bindings/java/target/test-classes relata.Soak $(MINUTES)

kills: nvcc
	RELATA_KILLS=$(KILLS) cargo test --release --locked --test index survive_kills -- --nocapture
