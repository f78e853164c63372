PYTHON ?= python3
BIN := .venv/bin
JAVA := $(if $(JAVA_HOME),$(JAVA_HOME)/bin/java,java)

.PHONY: demo test quick lint model accurate graphs setup java

# The demo needs only the plain install. `setup` adds every extra to the same environment.
demo: java .venv/plain
	$(BIN)/attitudes demo --out out/demo

test: setup
	$(BIN)/pytest

quick: setup
	$(BIN)/pytest -m "not slow"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These train, and replace a model in the package. ATTITUDES_DATA names the folder of the news and the public corpora.
# A run that was stopped goes on from its last epoch. The default model learns from the accurate one that is there.
model: out/features/_features.json
	$(BIN)/attitudes train conf/default.yaml
	cp out/default/test/* libs/attitude_core/data/model/

accurate: out/features/_features.json
	$(BIN)/attitudes train conf/accurate.yaml
	cp out/accurate/test/* libs/attitude_core/data/accurate/

graphs: setup
	$(BIN)/python -c 'import onnx, sys; onnx.save(onnx.load(sys.argv[1] + "txt"), sys.argv[1])' libs/attitude_core/data/dense.onnx

out/features/_features.json: $(wildcard corpus/*) | setup
	$(BIN)/attitudes featurize news news-unlabelled rusentrel rusentne --out out/features

setup: java .venv/installed

# Checked first, so that nobody waits for the packages only to learn this.
java:
	@"$(JAVA)" -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])' || { \
	  echo 'Spark needs Java 17 or later. Install it with `apt install default-jre-headless`, `brew install openjdk@17`'; \
	  echo 'or `conda install -c conda-forge openjdk=17`, then put `java` on PATH or set JAVA_HOME.'; exit 1; } >&2

.venv/installed: EXTRAS := [dev]
.venv/plain .venv/installed: setup.py constraints.txt | java
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("attitudes needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.$(EXTRAS)'
	touch .venv/plain $@
