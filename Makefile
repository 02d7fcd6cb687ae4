PYTHON ?= python3
BIN := .venv/bin
# Without -noreset, the server restarts when its last window closes, and refuses the next meanwhile.
XVFB := xvfb-run -a -s "-screen 0 1400x900x24 -noreset"
GL_3_1 := MESA_GL_VERSION_OVERRIDE=3.1 MESA_GLSL_VERSION_OVERRIDE=140
GL_PACKAGES := libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libegl-mesa0
FONT_PACKAGES := fonts-dejavu-core fonts-droid-fallback
TEST_PACKAGES := xvfb xauth xdotool openbox pulseaudio pulseaudio-utils iproute2 tiled \
    fonts-urw-base35 fonts-noto-cjk fonts-noto-core fonts-noto-color-emoji fonts-inter-variable \
    libfribidi0 weston xclip x11-utils x11-xkb-utils x11-xserver-utils
WINE_PACKAGES := wine wine64
NATIVE := $(wildcard ext/*.* ext/*/*.*)
IN_PARALLEL := -n auto --maxprocesses 4 --dist loadfile
SANITIZED := tests/physics tests/world tests/geometry tests/maps tests/snapshots tests/replays \
    tests/net/test_connections.py tests/net/test_rollback.py tests/net/test_own_view.py \
    tests/graphics tests/text tests/ui \
    tests/audio/test_mixer.py tests/audio/test_files.py tests/ai/test_networks.py \
    tests/ai/test_evolution.py
SIMULATION := tests/portable tests/physics tests/world tests/geometry tests/ai tests/events \
    tests/snapshots tests/audio/test_mixer.py
ARM_PACKAGES := numpy Pillow msgspec zstandard platformdirs miniaudio soundfile uharfbuzz freetype-py \
    unicode-segmentation-rs python-bidi polib tqdm pytest pytest-xdist hypothesis gymnasium

# Many tests start a Python, which would compile the engine afresh each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: play test lint test-windows test-internet wheels test-arm test-install docs sanitize symbols bench setup test-setup system clean

play: setup
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" != Linux ]; then \
	    $(BIN)/glengine play shooter; \
	else \
	    echo "There is no display, so the shooter plays itself for a few seconds."; \
	    $(BIN)/glengine play shooter --headless --frames 720 --screenshot build/shooter.png; \
	fi

test: test-setup lint docs
	$(XVFB) $(BIN)/pytest $(IN_PARALLEL)
	$(GL_3_1) $(XVFB) $(BIN)/pytest $(IN_PARALLEL) -m gl

# The Windows wheel, in a real Windows Python under Wine. TESTS can name a part of the suite.
test-windows: test-setup .venv/cross-compiler
	@sh scripts/apt_install.sh $(WINE_PACKAGES)
	$(XVFB) $(BIN)/python -m scripts.wine $(addprefix --python=,$(PYTHONS)) -- $(IN_PARALLEL) $(TESTS)

# Whole matches across NATs, through coturn and against Wine. Each skips without what it needs:
# see docs/internet.md.
test-internet: test-setup
	GLENGINE_TEST_INTERNET=1 $(XVFB) $(BIN)/pytest -v tests/net/test_across_nats.py \
	    tests/net/test_two_machines.py

# Into dist/. PLATFORMS and PYTHONS can name a few: see docs/desktops.md.
wheels: setup .venv/cross-compiler
	$(BIN)/python -m scripts.wheels --platforms $(PLATFORMS) --pythons $(PYTHONS)

.venv/cross-compiler: .venv/installed
	$(BIN)/pip install --quiet "wheel>=0.44" "ziglang>=0.17,<0.18"
	@touch $@

# The simulation's tests on ARM64: natively there, and otherwise cross-compiled and under qemu.
ifneq ($(filter aarch64 arm64,$(shell uname -m)),)
test-arm: setup
	$(BIN)/pytest $(IN_PARALLEL) -m "not gl" $(SIMULATION)
else
test-arm: setup build/arm/python
	CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" SETUPTOOLS_EXT_SUFFIX=.so \
	    CFLAGS="-DNDEBUG -Ibuild/arm/root/usr/include/python$$(cat build/arm/version) \
	    -idirafter build/arm/root/usr/include" \
	    $(BIN)/python setup.py --quiet build --build-base build/arm/work --build-lib build/arm/lib
	PYTHONSAFEPATH=1 build/arm/python -m pytest $(IN_PARALLEL) -o pythonpath="build/arm/lib tests ." \
	    -m "not gl" $(SIMULATION)
	$(BIN)/python -m scripts.neon build/arm/lib/glengine/_ext
endif

build/arm/python: scripts/arm_python.sh | setup
	@sh scripts/apt_install.sh qemu-user-static gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	PYTHON=$(BIN)/python sh scripts/arm_python.sh build/arm $(ARM_PACKAGES)

# PYTHON can name another version.
test-install: setup
	for kind in wheel sdist git; do sh scripts/check_install.sh $$kind $(PYTHON) || exit; done

docs: setup
	$(BIN)/python -m mkdocs build --strict

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint $(filter %.pyx %.pxd,$(NATIVE))
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The tests of native code, and a longer run of random calls, on a build with ASan and UBSan.
sanitize: setup
	GLENGINE_SANITIZE=1 $(BIN)/python setup.py --quiet build --build-base build/sanitize \
	    --build-lib build/sanitize/lib
	GLENGINE_SANITIZE=1 PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 \
	    LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
	    $(BIN)/pytest --capture=sys -o pythonpath="build/sanitize/lib tests ." $(SANITIZED)

# A second copy for native profilers, and Cython's annotated pages: see docs/tools.md.
symbols: setup
	GLENGINE_SYMBOLS=pages $(BIN)/python setup.py --quiet check
	GLENGINE_SYMBOLS=lines $(BIN)/python setup.py --quiet build --build-base build/symbols \
	    --build-lib build/symbols/lib

bench: test-setup
	$(XVFB) $(BIN)/python -m benchmarks $(ONLY)

setup: build/compiled

test-setup: setup
	@sh scripts/apt_install.sh $(TEST_PACKAGES)

system:
	@sh scripts/apt_install.sh $(GL_PACKAGES) $(FONT_PACKAGES) $$(sh scripts/build_packages.sh $(PYTHON))

.venv/installed: pyproject.toml | system
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	@mkdir -p build && touch $@ build/compiled

build/compiled: .venv/installed setup.py $(NATIVE)
	@[ -z "$$(find $^ -newer $@ 2>&1)" ] || $(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

clean:
	rm -rf .venv build glengine.egg-info glengine/_ext/*.so glengine/_ext/*/*.so
