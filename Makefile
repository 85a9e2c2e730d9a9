# A front door to the CMake presets that first installs what is missing.

PACKAGES := g++ binutils python3-venv python3-dev zlib1g-dev libpng-dev libtiff-dev libjpeg-dev libsndfile1-dev libpugixml-dev libcli11-dev nlohmann-json3-dev libfmt-dev catch2
TEST_PACKAGES := g++-aarch64-linux-gnu qemu-user pkg-config libopencv-core-dev
LINT_PACKAGES := clang-format-14 clang-tidy-14 git
FUZZ_PACKAGES := clang-14 libclang-rt-14-dev
FUZZ_SECONDS ?= 600
PARSERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.cpp)))
DEVICE ?= cpu
ROWS ?=
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
PYTHON ?= $(CURDIR)/.venv/bin/python
JOBS ?= $(shell nproc)

export PATH := $(CURDIR)/.venv/bin:$(PATH)
HALOKIT := build/bin/halokit
DEMO := build/demo
THIS_MACHINE_ONLY := OFF

.PHONY: demo test sanitize fuzz build install wheel lint format bench configure packages lint-packages clean
.NOTPARALLEL:

demo: THIS_MACHINE_ONLY := ON
demo: configure
	cmake --build --preset demo -j $(JOBS)
	@mkdir -p $(DEMO)
	$(HALOKIT) info
	$(HALOKIT) convolve apps/samples/camera.png $(DEMO)/edges.png --kernel edge --border reflect --timing
	$(HALOKIT) rotate apps/samples/camera.png $(DEMO)/rotated.png --angle 30 --interpolation cubic --expand --timing
	HALOKIT_CACHE=$(DEMO)/cache $(HALOKIT) run apps/examples/unsharp.hkp apps/samples/camera.png $(DEMO)/sharpened.png --set amount=2 --timing
	$(HALOKIT) edges apps/samples/camera.png $(DEMO)/camera-edges.npy
	for steps in 10 1000 100000; do \
	  $(HALOKIT) reconstruct $(DEMO)/camera-edges.npy $(DEMO)/rebuilt-$$steps.png --iterations $$steps --normalize || exit; done
	$(HALOKIT) reconstruct $(DEMO)/camera-edges.npy $(DEMO)/rebuilt-exactly.png --timing
	$(HALOKIT) corr2 apps/samples/camera.png $(DEMO)/rebuilt-exactly.png
	$(HALOKIT) noise $(DEMO)/noise.png --size 512x512 --seed 7
	$(HALOKIT) stencil $(DEMO)/noise.png $(DEMO)/diffused.png --weights apps/samples/heat.txt --iterations 200 --border wrap --normalize --timing
	$(HALOKIT) convolve apps/samples/camera.png $(DEMO)/blurred-middle.png --kernel gaussian:4 --mode valid
	$(HALOKIT) match apps/samples/camera.png $(DEMO)/blurred-middle.png --timing
	$(HALOKIT) convolve $(DEMO)/edges.png $(DEMO)/rotated.png $(DEMO)/blurred/ --kernel gaussian:2 --format jpg
	python apps/samples/hum.py $(DEMO)/hum.wav
	$(HALOKIT) fir $(DEMO)/hum.wav $(DEMO)/hum-removed.wav --taps highpass:150 --length 1025 --zero-phase --timing
	python apps/samples/phantom.py $(DEMO)/phantom
	$(HALOKIT) track $(DEMO)/phantom/frames.npy --templates $(DEMO)/phantom/templates.csv --center 96,96 --search 6,11 \
	  --out $(DEMO)/track.csv --preview $(DEMO)/tracked --timing
	python apps/bench/peers/particles.py $(DEMO)/particles
	$(HALOKIT) piv $(DEMO)/particles/a.npy $(DEMO)/particles/b.npy --out $(DEMO)/vortex.csv --preview $(DEMO)/vortex.png --timing
	python apps/samples/beads.py $(DEMO)/beads
	PATH=build/bin:$$PATH apps/examples/spots.sh $(DEMO)/beads/stack.npy $(DEMO)/beads/psf.npy 10000 $(DEMO)/beads
	@echo "The results are in $(CURDIR)/$(DEMO):" $$(ls $(DEMO))

test: .venv/dev.stamp build
	@.ci/install-packages $(TEST_PACKAGES)
	ctest --preset default -j $(JOBS)

sanitize: .venv/dev.stamp configure
	cmake --build --preset sanitize -j $(JOBS)
	ctest --preset sanitize -j $(JOBS)

fuzz: packages .venv/build.stamp .venv/dev.stamp
	@.ci/install-packages $(FUZZ_PACKAGES)
	cmake -S tests/fuzz -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-14
	cmake --build build/fuzz -j $(JOBS)
	python tests/fuzz/seeds.py build/fuzz/corpus
	tests/fuzz/run $(FUZZ_SECONDS) $(PARSERS)

build: configure
	cmake --build --preset default -j $(JOBS)

install: configure
	cmake --build --preset install -j $(JOBS)
	cmake --install build --prefix $(PREFIX)

# auditwheel copies in the system's libraries. Halide's comes with the extra `explore`.
wheel: packages .venv/wheel.stamp
	rm -rf build/unrepaired
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) pip --python $(PYTHON) wheel --no-deps --wheel-dir build/unrepaired .
	auditwheel repair --exclude libHalide.so --wheel-dir build/wheels build/unrepaired/*.whl

bench: .venv/dev.stamp .venv/bench.stamp $(if $(filter cuda,$(DEVICE)),.venv/bench-cuda.stamp) build
	python apps/bench/compare.py --device $(DEVICE) --json build/bench-$(DEVICE).json $(ROWS)

lint: lint-packages .venv/dev.stamp build
	JOBS=$(JOBS) .ci/lint

format: lint-packages .venv/dev.stamp
	git ls-files -co --exclude-standard '*.cpp' '*.h' | xargs clang-format-14 -i
	ruff format

configure: packages .venv/build.stamp .venv/ducc.stamp
	cmake --preset default -DPython_EXECUTABLE=$(CURDIR)/.venv/bin/python -DHALOKIT_THIS_MACHINE_ONLY=$(THIS_MACHINE_ONLY) $(CMAKE_FLAGS)

packages:
	@.ci/install-packages $(PACKAGES)

lint-packages:
	@.ci/install-packages $(LINT_PACKAGES)

.venv/bin/pip: | packages
	python3 -m venv .venv

.venv/%.stamp: requirements-%.txt | .venv/bin/pip
	.venv/bin/pip install --quiet -r $<
	@touch $@

.venv/ducc.stamp: requirements-ducc.txt | .venv/build.stamp
	rm -rf .venv/ducc
	cmake -DPython_EXECUTABLE=.venv/bin/python -DHALOKIT_DUCC_DIR=.venv/ducc -P runtime/fft/fetch_ducc.cmake
	@touch $@

clean:
	rm -rf build
