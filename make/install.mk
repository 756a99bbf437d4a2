# Installing, and the archive. docs/c.md shows the layout.

.PHONY: install install-java dist

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := relata-$(VERSION)-linux-$(shell uname -m)

TO = $(DESTDIR)$(PREFIX)
CPP_HEADERS := bindings/cpp/include/relata.hpp $(wildcard bindings/cpp/include/relata/*.hpp)
GO_PACKAGE := bindings/go/go.mod $(filter-out %_test.go,$(wildcard bindings/go/*.go))
# They go wherever the library does. pom.xml puts the same files in the jar.
LEGAL_FILES := $(wildcard LICENSE-*) target/legal/NOTICE
ENGLISH := $(addprefix models/english/,manifest.json model.safetensors tokenizer.json)
# The file's own name starts with the SONAME, as ldconfig expects.
LIBRARY_FILE := librelata.so.1.$(VERSION)

target/legal/NOTICE: packaging/licences.py packaging/english-licence.txt Cargo.lock
	mkdir -p $(@D)
	python3 $< > $@.partial
	mv $@.partial $@

# The Java binding looks for it on the class path, and beside relata.jar.
target/relata-english.jar: $(ENGLISH) packaging/english-licence.txt docs/english.md
	rm -rf target/english-jar
	install -Dm644 -t target/english-jar/relata/models/english $(ENGLISH)
	install -Dm644 -t target/english-jar/META-INF docs/english.md
	install -m644 packaging/english-licence.txt target/english-jar/META-INF/NOTICE
	$(JDK)/bin/jar --create --file $@ -C target/english-jar .

# Everything but the jars, which alone need a JDK and Maven.
install: all $(LEGAL_FILES)
	install -d "$(TO)/bin" "$(TO)/lib/pkgconfig" "$(TO)/lib/cmake/relata"
	install -s $(RELEASE)/relata "$(TO)/bin"
	install -s $(RELEASE)/librelata.so "$(TO)/lib/$(LIBRARY_FILE)"
	ln -sf $(LIBRARY_FILE) "$(TO)/lib/librelata.so.1"
	ln -sf librelata.so.1 "$(TO)/lib/librelata.so"
	install -Dm644 -t "$(TO)/include" include/relata.h $(firstword $(CPP_HEADERS))
	install -Dm644 -t "$(TO)/include/relata" $(filter-out %/relata.hpp,$(CPP_HEADERS))
	install -m644 packaging/relata-config.cmake "$(TO)/lib/cmake/relata"
	$(call install_with_version,relata-config-version.cmake,lib/cmake/relata)
	$(call install_with_version,relata.pc,lib/pkgconfig)
	install -Dm644 -t "$(TO)/share/relata/models/english" $(ENGLISH)
	install -Dm644 -t "$(TO)/share/relata/go" $(GO_PACKAGE)
	install -Dm644 -t "$(TO)/share/doc/relata" $(LEGAL_FILES) $(wildcard README.md)
	install -Dm644 -t "$(TO)/share/doc/relata/docs" docs/*.md

install_with_version = sed 's/@VERSION@/$(VERSION)/' packaging/$1.in > "$(TO)/$2/$1" && \
    chmod 644 "$(TO)/$2/$1"

install-java: jar
	install -Dm644 -t "$(TO)/share/java" target/relata.jar target/relata-english.jar

dist: all jar
	rm -rf target/dist
	$(MAKE) --assume-old=all install install-java DESTDIR= PREFIX=target/dist/$(DIST)
	tar -C target/dist --owner=0 --group=0 -czf target/dist/$(DIST).tar.gz $(DIST)
