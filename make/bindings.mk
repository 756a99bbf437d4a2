# The C++, Java and Go bindings, and the ABI's guard. tests/bindings/README.md lists the checks.

.PHONY: jar abi-baseline test-bindings test-abi test-panic test-cpp test-java test-go test-cases \
    test-examples test-archive test-clone lint-bindings format-bindings bench-bindings stage

TINY_MODEL := tests/fixtures/pytorch/entities
CXX_FLAGS := -std=c++17 -Wall -Wextra -Wpedantic -Werror -Iinclude -Ibindings/cpp/include
# Short-lived JVMs start sooner without the optimising compiler.
QUICK_JVM := -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
MAVEN := MAVEN_OPTS="$(QUICK_JVM) $$MAVEN_OPTS" mvn --batch-mode -f bindings/java/pom.xml

# Cargo alone knows whether the library is stale. What depends on it is rebuilt only if it changed.
$(RELEASE)/librelata.so: all ;

# ---- The ABI ------------------------------------------------------------------------------------

abi-baseline: all
	python3 tests/abi/baseline.py $(RELEASE)/librelata.so --update

test-abi: all target/bindings/old_client
	python3 tests/abi/baseline.py $(RELEASE)/librelata.so
	target/bindings/old_client $(TINY_MODEL)

target/bindings/old_client: tests/abi/old_client.c
target/bindings/panic: tests/bindings/panic.c include/relata.h
target/bindings/cases-c: tests/bindings/cases.c include/relata.h
target/bindings/old_client target/bindings/panic target/bindings/cases-c: $(wildcard tests/c/*.h) | all
	mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(SANITIZE) $(filter %.c,$^) -o $@ $(LINK)

# A program that is run with this folder as LD_LIBRARY_PATH panics when it opens a model.
# It is no cargo example: building one turns on the features of the dev-dependencies, and so
# compiles the crate again.
PANICKING := target/panicking/librelata.so.1

$(PANICKING): tests/bindings/panicking.rs $(RELEASE)/librelata.so
	mkdir -p $(@D)
	rustc --edition 2024 --crate-type cdylib -D warnings -C strip=symbols $< -o $@ \
	    -L dependency=$(RELEASE)/deps --extern relata=$(RELEASE)/librelata.rlib \
	    --extern log=$$(ls -t $(RELEASE)/deps/liblog-*.rlib | head -n 1)

test-panic: $(PANICKING) target/bindings/panic target/bindings/binding
	LD_LIBRARY_PATH=target/panicking target/bindings/panic $(TINY_MODEL)
	LD_LIBRARY_PATH=target/panicking RELATA_PANICKING=1 target/bindings/binding tests/fixtures

# ---- C++ ----------------------------------------------------------------------------------------

CPP_PROGRAMS := $(addprefix target/bindings/,binding cases-cpp search_indexer)

target/bindings/binding: bindings/cpp/tests/binding.cpp $(wildcard bindings/cpp/tests/*.hpp) \
    tests/c/assertions.h
target/bindings/cases-cpp: bindings/cpp/tests/cases.cpp
target/bindings/search_indexer: bindings/cpp/examples/search_indexer.cpp
$(CPP_PROGRAMS): include/relata.h $(CPP_HEADERS) | all
	mkdir -p $(@D)
	$(CXX) $(CXX_FLAGS) -g1 $(SANITIZE) $(filter %.cpp,$^) -o $@ $(LINK)

test-cpp: target/bindings/binding
	$< tests/fixtures

# ---- Java ---------------------------------------------------------------------------------------

JDK = $(or $(JAVA_HOME),$(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))))
JAVA_MAIN := $(wildcard bindings/java/src/main/java/relata/*.java)
JAVA_SOURCES := $(JAVA_MAIN) $(wildcard bindings/java/src/test/java/relata/*.java \
    bindings/java/examples/*.java)
JAVA_FORMATTER := target/linters/google-java-format-1.28.0-all-deps.jar
JAVA_CASES := -cp target/relata.jar:bindings/java/target/test-classes relata.Cases

jar: target/relata.jar target/relata-english.jar

# The jar packs target/jni.
target/jni/librelata.so.1: $(RELEASE)/librelata.so
	install -Ds $< $@

# JNI fixes the parameters. With new dtags, LD_LIBRARY_PATH comes before the shim's own folder.
target/jni/librelata_jni.so: $(wildcard bindings/java/src/main/c/*) include/relata.h | all
	mkdir -p $(@D)
	$(CC) -std=gnu11 -O2 -Wall -Wextra -Werror -Wno-unused-parameter -shared -fPIC -s \
	    -fvisibility=hidden -Iinclude -I$(JDK)/include -I$(JDK)/include/linux $(filter %.c,$^) -o $@ \
	    -L$(RELEASE) -lrelata -Wl,-z,defs,--enable-new-dtags,-rpath,'$$ORIGIN'

target/relata.jar: target/jni/librelata.so.1 target/jni/librelata_jni.so $(JAVA_MAIN) \
    bindings/java/pom.xml $(LEGAL_FILES)
	$(MAVEN) --quiet -Dmaven.test.skip package
	cp bindings/java/target/relata.jar $@

# -Xcheck:jni only warns about some misuses, so its warnings fail the target here.
test-java: jar $(PANICKING)
	rm -rf bindings/java/target/surefire-reports
	$(MAVEN) test > target/java-tests.log 2>&1 || { cat target/java-tests.log; false; }
	grep 'Tests run' target/java-tests.log
	! grep -rE 'WARNING in native method|WARNING: JNI' target/java-tests.log \
	    bindings/java/target/surefire-reports

$(JAVA_FORMATTER):
	$(MAVEN) --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
	    -Dartifact=com.google.googlejavaformat:google-java-format:1.28.0:jar:all-deps \
	    -DoutputDirectory=$(abspath $(@D))

# ---- Go -----------------------------------------------------------------------------------------

GO_CACHE := GOCACHE=$(CURDIR)/target/go-cache
# Go's cache does not notice a changed header outside the module, so its hash goes in the flags.
GO = PKG_CONFIG_PATH=$(CURDIR)/target/stage/lib/pkgconfig \
    CGO_CPPFLAGS=-DRELATA_HEADER=$(firstword $(shell cksum include/relata.h)) go -C bindings/go
# Every check uses the same settings, so that the standard library is compiled once.
CHECKED_GO := $(GO_CACHE) GOEXPERIMENT=cgocheck2 GOFLAGS="-race -buildvcs=false"

stage: all
	$(MAKE) --silent --assume-old=all install DESTDIR= PREFIX=target/stage

test-go: stage $(PANICKING)
	$(CHECKED_GO) $(GO) test -count=1 ./...

# ---- Across the bindings ------------------------------------------------------------------------

test-bindings: test-abi test-cpp test-panic test-java test-go test-cases test-examples test-archive

test-cases: target/bindings/cases-c target/bindings/cases-cpp test-java stage
	$(CHECKED_GO) $(GO) build -o $(CURDIR)/target/bindings/cases-go ./internal/cases
	sh tests/bindings/agree.sh $(TINY_MODEL) target/bindings/cases-c target/bindings/cases-cpp \
	    "java -Xcheck:jni $(QUICK_JVM) $(JAVA_CASES)" target/bindings/cases-go

test-examples: target/bindings/search_indexer jar
	javac -Xlint:all -Werror -cp target/relata.jar -d target/bindings bindings/java/examples/*.java
	sh tests/bindings/examples.sh $(RELEASE)/relata

test-archive: dist
	$(CHECKED_GO) sh tests/bindings/from_archive.sh target/dist/$(DIST).tar.gz

# Not part of `make test`, because it builds the library again. It tests the last commit.
test-clone: all
	$(CHECKED_GO) sh tests/bindings/from_clone.sh

lint-bindings: stage $(JAVA_FORMATTER)
	$(CXX) $(CXX_FLAGS) -fsyntax-only bindings/cpp/benches/callers.cpp
	java $(QUICK_JVM) -jar $(JAVA_FORMATTER) --dry-run --set-exit-if-changed $(JAVA_SOURCES)
	javadoc -quiet -Werror -Xdoclint:all,-missing -encoding UTF-8 -d target/javadoc $(JAVA_MAIN)
	rustfmt --check --edition 2024 tests/bindings/panicking.rs
	! gofmt -l bindings/go | grep .
	$(CHECKED_GO) $(GO) vet ./...

format-bindings: $(JAVA_FORMATTER)
	java $(QUICK_JVM) -jar $(JAVA_FORMATTER) --replace $(JAVA_SOURCES)
	rustfmt --edition 2024 tests/bindings/panicking.rs
	gofmt -w bindings/go

# ---- Benchmarks: docs/abi.md --------------------------------------------------------------------

bench-bindings: jar stage
	$(if $(MODEL),,$(error name a model folder: make bench-bindings MODEL=DIR))
	mkdir -p target/bench
	$(CC) $(C_FLAGS) -O2 tests/bindings/cases.c -o target/bench/cases-c $(LINK)
	$(CXX) $(CXX_FLAGS) -O2 bindings/cpp/tests/cases.cpp -o target/bench/cases-cpp $(LINK)
	$(CXX) $(CXX_FLAGS) -O2 bindings/cpp/benches/callers.cpp -o target/bench/callers $(LINK)
	$(MAVEN) --quiet test-compile
	$(GO_CACHE) $(GO) build -o $(CURDIR)/target/bench/cases-go ./internal/cases
	sh tests/bindings/overhead.sh target/bench/cases-c target/bench/cases-cpp \
	    "java $(JAVA_CASES)" target/bench/cases-go
	target/bench/callers $(MODEL)
