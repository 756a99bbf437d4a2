# The Python package. docs/python.md explains it.

.PHONY: python-native wheel test-python test-python-clone lint-python bench-python

PYTHON := target/python/bin/python
PYTHON_NATIVE := bindings/python/relata/_native

# pip runs this, through bindings/python/hatch_build.py. The layout is that of `make install`.
python-native: all $(LEGAL_FILES)
	rm -rf $(PYTHON_NATIVE)
	install -Ds $(RELEASE)/relata $(PYTHON_NATIVE)/bin/relata
	install -Ds $(RELEASE)/librelata.so $(PYTHON_NATIVE)/lib/librelata.so.1
	install -Dm644 -t $(PYTHON_NATIVE)/share/relata/models/english $(ENGLISH)
	install -Dm644 -t $(PYTHON_NATIVE)/share/doc/relata $(LEGAL_FILES) docs/english.md

wheel:
	rm -rf target/wheel
	python3 -m pip wheel --quiet --no-deps --wheel-dir target/wheel .

target/python/installed: .ci/python.txt
	python3 -m venv $(@D)
	$(PYTHON) -m pip install --quiet --no-compile -r $<
	touch $@

# The tests see only the installed wheel, since their folder does not hold the package.
target/python/bin/relata: wheel target/python/installed
	$(PYTHON) -m pip install --quiet --no-deps --force-reinstall target/wheel/*.whl

test-python: target/python/bin/relata target/bindings/cases-c spark-jar
	sh tests/bindings/agree.sh $(TINY_MODEL) target/bindings/cases-c \
	    "$(PYTHON) bindings/python/tests/cases.py"
	$(PYTHON) -m pytest --quiet

# `make lint` runs ruff on all the Python.
lint-python: target/linters/installed target/python/installed
	$(LINTERS)/mypy --strict --python-executable $(PYTHON) --cache-dir target/python/mypy bindings/python

test-clone: test-python-clone

test-python-clone: all
	sh bindings/python/tests/from_git.sh

bench-python: target/python/bin/relata
	$(if $(and $(DATA),$(ENGINES)),,$(error make bench-python DATA=FILE ENGINES="PATH..."))
	$(PYTHON) bindings/python/benches/overhead.py $(DATA) $(ENGINES)
