# A thin front for CMake.  `make` only builds; the other targets first install the packages that they lack.
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

# --- Building and packaging
.PHONY: all deps demo spark arm64 install uninstall deb deb-arm64 wheel manual clean

all:
	@cmake -S . -B build -DCMAKE_BUILD_TYPE=Release --log-level=WARNING >/dev/null
	@cmake --build build -j $(JOBS)

deps:
	@scripts/deps.sh build

demo: deps
	@$(MAKE) all
	@build/fogbell-lab scene demo >build/demo.pcap
	build/fogbell scan build/demo.pcap

# The launcher build/fogbell-spark, with a Python and a Spark of its own.
spark:
	@scripts/deps.sh build spark
	@scripts/conda.sh spark
	@$(MAKE) all
	@install spark/fogbell-spark build/

# The sensor for 64-bit Arm, at build/arm64/fogbell.  Tests do without link-time optimisation, which is slow.
ARM64_LTO ?= ON
arm64:
	@scripts/deps.sh build arm64
	@scripts/unpack.sh arm64-libraries build/arm64-root arm64
	@cmake -S . -B build/arm64 --toolchain cmake/arm64.cmake -DCMAKE_BUILD_TYPE=Release -DFOG_SENSOR_ONLY=ON \
		-DFOG_LTO=$(ARM64_LTO) --log-level=WARNING >/dev/null
	@cmake --build build/arm64 -j $(JOBS) --target fogbell

export PREFIX DESTDIR LIBDIR
install: all
	packaging/install.sh build

uninstall:
	packaging/install.sh --remove

deb:
	@scripts/deps.sh build deb
	@$(MAKE) all
	@packaging/debian/build.sh fogbell build

deb-arm64: arm64
	@scripts/deps.sh deb
	@EMULATOR=qemu-aarch64 QEMU_LD_PREFIX="$$PWD/build/arm64-root" packaging/debian/build.sh fogbell-sensor build/arm64 arm64

wheel:
	@scripts/deps.sh build wheel
	@$(MAKE) all
	@packaging/wheel.sh

manual: all
	packaging/help/describe.sh markdown build/fogbell >docs/commands.md

clean:
	rm -rf build

# --- Testing
.PHONY: test check-build fuzz-build race-build fuzz test-arm64 test-packages test-hdfs lint format

# Many tests mostly wait, so more of them run at once than there are cores.
test:
	@scripts/deps.sh build test
	@if command -v micromamba >/dev/null || [ -n "$$CI" ]; then $(MAKE) spark; fi
	@$(MAKE) all check-build fuzz-build race-build lint test-arm64 deb deb-arm64 wheel ARM64_LTO=OFF
	ctest --test-dir build/check -j $$(($(JOBS) + 2)) --verbose --no-tests=error

# Tests run on a second build, with ASan, UBSan and warnings as errors.
check-build:
	@cmake -S . -B build/check -DFOG_CHECK=ON --log-level=WARNING >/dev/null
	@cmake --build build/check -j $(JOBS)

# Only clang has libFuzzer, and an OpenMP that ThreadSanitizer can follow.
fuzz-build:
	@cmake -S . -B build/fuzz -DFOG_FUZZ=ON -DCMAKE_C_COMPILER=clang --log-level=WARNING >/dev/null
	@cmake --build build/fuzz -j $(JOBS) --target fuzzers

race-build:
	@cmake -S . -B build/race -DFOG_RACE=ON -DCMAKE_C_COMPILER=clang --log-level=WARNING >/dev/null
	@cmake --build build/race -j $(JOBS) --target fogbell

# Each fuzz target for FUZZ_SECONDS, or only those in FUZZ.
FUZZ_SECONDS ?= 600
fuzz:
	@scripts/deps.sh build test
	@$(MAKE) all fuzz-build
	scripts/fuzz.sh $(FUZZ_SECONDS) $(FUZZ)

test-arm64: ARM64_LTO = OFF
test-arm64: arm64
	@cmake --build build/arm64 -j $(JOBS)
	ctest --test-dir build/arm64 -j $(JOBS) --output-on-failure --no-tests=error

# Builds the packages anew from the last commit, outside the checkout, and tests those.
test-packages:
	@scripts/deps.sh build test
	@scripts/conda.sh spark
	tests/packaging/from_source.sh

test-hdfs: spark
	@scripts/deps.sh test
	@scripts/conda.sh hdfs
	tests/python/hdfs.sh

lint: check-build
	scripts/lint.sh

format:
	find include examples src lab bench tests -name '*.[ch]' | xargs clang-format -i

# --- The built-in models
.PHONY: model validate

# These two need the public captures in FOGBELL_DATA, and root the first time, to record with real tools.
model: deps
	@$(MAKE) all
	lab/train.sh
	@$(MAKE) all

validate: deps
	@$(MAKE) all
	lab/validate.sh

# --- Benchmarks
.PHONY: with-test-tools bench-tools bench bench-detection bench-habits bench-live-models bench-reasons bench-tables
.PHONY: bench-deep bench-sources bench-live bench-traffic bench-console bench-spark

with-test-tools:
	@scripts/deps.sh build test
	@$(MAKE) all

# The programs that only benchmarks use.
bench-tools: all
	@cmake --build build -j $(JOBS) --target fogbell-workload fogbell-feed fogbell-marks fogbell-embedded

# Times everything, or the cases that CASES names: make bench CASES="'read/*' '*/wide'"
bench:
	@scripts/deps.sh build test bench-traffic
	@$(MAKE) bench-tools
	bench/all.sh $(CASES)

bench-detection: with-test-tools
	bench/detection.sh

bench-habits: with-test-tools
	bench/habits.sh

bench-live-models: with-test-tools
	bench/live_models.sh

bench-reasons: with-test-tools
	bench/reasons.sh

bench-tables: with-test-tools
	bench/tables.sh

bench-deep: with-test-tools
	bench/deep.sh

bench-sources: with-test-tools
	bench/sources.sh

bench-live:
	@scripts/deps.sh build test
	@$(MAKE) bench-tools
	bench/live.sh

bench-traffic:
	@scripts/deps.sh build bench-traffic
	@$(MAKE) bench-tools
	bench/traffic.sh

bench-console:
	@scripts/deps.sh build
	@scripts/npm.sh
	@$(MAKE) bench-tools
	FOGBELL_BUILD="$$PWD/build" node bench/console/run.js "$$PWD/build/bench-console"

bench-spark: spark
	build/spark/bin/python bench/spark.py
