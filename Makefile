PYTHON ?= python3
BIN := .venv/bin
CXX_FILES = $(shell find plugins tests analysis -name '*.cpp' -o -name '*.hpp')
# The build tools live in .venv and the build in build/, so that a rebuild compiles only what changed.
INSTALL = PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pip install --quiet --no-build-isolation -Cbuild-dir=build/python

.PHONY: demo test lint format core dev clean

demo: core
	$(BIN)/stonefish-py run blueboat --duration 60 --commands scenarios/blueboat_tour.csv --out runs/demo/blueboat --force
	$(BIN)/stonefish-py run auv --duration 90 --commands scenarios/auv_survey.csv --out runs/demo/auv --force
	$(BIN)/stonefish-py run crawler --duration 42 --commands scenarios/crawler_drive.csv --out runs/demo/crawler --force
	$(BIN)/stonefish-py run rov --duration 5 --commands scenarios/rov_look.csv --out runs/demo/rov --force
	$(BIN)/stonefish-py evaluate path-following --out runs/demo/policy --force

test: dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)

format:
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/clang-format -i $(CXX_FILES)

core: .venv/ready
	@echo "Building stonefish-py (about two minutes the first time)"
	@$(INSTALL) --editable .

dev: .venv/ready
	@echo "Building stonefish-py with every extra"
	@$(INSTALL) --constraint .ci/constraints.txt $(if $(CI),-Ccmake.define.STONEFISH_PY_WERROR=ON) --editable '.[all]'

.venv/ready: Makefile
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=23.1' scikit-build-core pybind11 cmeel-eigen nlohmann-json==3.12.0 cmake ninja
	touch $@

clean:
	rm -rf .venv build
