# Sets up the dependencies in .deps/, without root, and drives CMake.
#
#   make                      the library and programs, in build/bin
#   make demo                 score and refine the example
#   make test                 build and run the tests
#   make install PREFIX=DIR   a prefix that stands alone and can be moved
#   make package              the same as an archive in build/
#   make wheel                the Python package, in build/; PYTHON names the interpreter
#   make test-python          install that in a new virtual environment, and test it
#   make bench-python         time its calls against C++
#   make sanitize             run the tests under sanitizers, and the fuzzers briefly
#   make lint                 check format and style
#
# CMAKE_ARGS reaches CMake: make CMAKE_ARGS=-DCONTACTNET_CUDA=OFF

# These are set on the command line only: an active conda environment exports the same names.
BUILD = build
PREFIX = $(HOME)/.local
CMAKE_ARGS =
PYTHON = python3
ARGS =
# conda-forge's compilers do not work from a path that holds a space.
DEPS = $(if $(word 2,$(CURDIR)),$(HOME)/.cache/contactnet-$(call fingerprint,/dev/null),.deps)
MICROMAMBA_URL ?= https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64

# An environment's stamp is written last, so an interrupted set-up starts again. Its name changes
# with the packages and with the folder, because environments cannot be moved.
fingerprint = $(firstword $(shell { pwd; cat $(1); } | cksum))
BUILD_TOOLS := $(DEPS)/env/.ready-$(call fingerprint,environment.yml)
LINT_TOOLS := $(DEPS)/lint/.ready-$(call fingerprint,.ci/environment.yml)
CONFIGURED := $(BUILD)/.configured
ENV := $(abspath $(DEPS))/env
WITH_ENV := PATH="$(ENV)/bin:$$PATH"
COMPILE := $(WITH_ENV) cmake --build $(BUILD)
WITH_WHEEL := tests/python/with_wheel $(BUILD) $(PYTHON)
EXAMPLE_MSA := data/example/ras.a2m
EXAMPLE_MAP := data/example/ras.freecontact
DEMO := $(BUILD)/demo

.PHONY: all bench-python configure demo deps install lint package sanitize test test-python wheel clean
.NOTPARALLEL:

all: configure
	$(COMPILE) --target contactnet_programs

demo: all
	@mkdir -p $(DEMO)
	$(BUILD)/bin/infer score --msa $(EXAMPLE_MSA) --contacts $(EXAMPLE_MAP)
	$(BUILD)/bin/infer refine --msa $(EXAMPLE_MSA) --contacts $(EXAMPLE_MAP) -o $(DEMO)/refined.rr \
	  --plot $(DEMO)/refined.svg
	$(BUILD)/bin/infer score --msa $(EXAMPLE_MSA) --contacts $(EXAMPLE_MAP) $(DEMO)/refined.rr
	@echo "A picture of both maps is in $(DEMO)/refined.svg"

# Cases run side by side, so their idle threads must not spin.
test: configure
	$(COMPILE)
	$(WITH_ENV) OMP_WAIT_POLICY=passive ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $$(nproc)

install: all
	$(WITH_ENV) cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package: all
	$(WITH_ENV) cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

# It compiles only the binding.
wheel: all
	rm -f $(BUILD)/contactnet-*.whl
	CMAKE_EXECUTABLE="$(ENV)/bin/cmake" CMAKE_MAKE_PROGRAM="$(ENV)/bin/ninja" \
	  SKBUILD_BUILD_DIR=$(BUILD)/python SKBUILD_CMAKE_DEFINE="CONTACTNET_BUILD=$(abspath $(BUILD))" \
	  $(PYTHON) -m pip wheel --no-deps --wheel-dir $(BUILD) .

test-python: wheel
	OMP_WAIT_POLICY=passive $(WITH_WHEEL) -m pytest -p no:cacheprovider -ra --quiet tests/python \
	  --programs=$(BUILD)/bin

bench-python: wheel
	$(COMPILE) --target bench_python_peer
	$(WITH_WHEEL) tests/python/call_cost.py $(BUILD)/bin/bench_python_peer $(ARGS)

lint: configure $(LINT_TOOLS)
	PATH="$(abspath $(DEPS))/lint/bin:$$PATH" .ci/lint $(BUILD) "$(ENV)"

sanitize: $(BUILD_TOOLS) $(LINT_TOOLS)
	.ci/sanitize $(BUILD) "$(ENV)" "$(abspath $(DEPS))/lint"

clean:
	rm -rf $(BUILD)

deps: $(BUILD_TOOLS)

configure: $(BUILD_TOOLS)
	@cmp -s $(BUILD_TOOLS) $(CONFIGURED) || rm -rf $(BUILD)/CMakeCache.txt $(BUILD)/CMakeFiles
	$(WITH_ENV) cmake -S . -B $(BUILD) -G Ninja -DCMAKE_PREFIX_PATH="$(ENV)" \
	  -DCMAKE_C_COMPILER="$(ENV)/bin/gcc" -DCMAKE_CXX_COMPILER="$(ENV)/bin/g++" $(CMAKE_ARGS)
	@cp $(BUILD_TOOLS) $(CONFIGURED)

$(BUILD_TOOLS): PACKAGES = environment.yml
$(LINT_TOOLS): PACKAGES = .ci/environment.yml
$(BUILD_TOOLS) $(LINT_TOOLS):
	@rm -rf "$(@D)" && mkdir -p "$(DEPS)"
	@set -e; \
	conda=$$(command -v micromamba || command -v mamba || command -v conda || true); \
	if [ -z "$$conda" ]; then \
	  conda="$(DEPS)/micromamba"; \
	  export MAMBA_ROOT_PREFIX="$(abspath $(DEPS))/cache"; \
	  if [ ! -x "$$conda" ]; then \
	    echo "Fetching $(MICROMAMBA_URL)"; \
	    curl -fsSL -o "$$conda.partial" "$(MICROMAMBA_URL)" || \
	      wget -q -O "$$conda.partial" "$(MICROMAMBA_URL)" || \
	      { echo "Cannot fetch micromamba: put it, mamba or conda on PATH." >&2; exit 1; }; \
	    chmod +x "$$conda.partial"; \
	    mv "$$conda.partial" "$$conda"; \
	  fi; \
	fi; \
	echo "Installing $(PACKAGES) into $(@D) with $$conda"; \
	CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
	  "$$conda" env create --quiet --prefix "$(abspath $(@D))" --file $(PACKAGES)
	@echo "$@" > "$@"
