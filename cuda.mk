# The CUDA compiler, and the tests of the CUDA backend. docs/cuda.md explains them.

WHEEL_NVCC := $(CURDIR)/target/cuda/nvidia/cu13/bin/nvcc
ifeq ($(NVCC),)
NVCC := $(shell nvcc --version 2>/dev/null | grep -q 'release 1[23]\.' && command -v nvcc)
NVCC := $(or $(NVCC),$(WHEEL_NVCC))
endif
export NVCC

.PHONY: nvcc stand-in test-cuda test-gpu gpu-tests

nvcc: $(filter $(WHEEL_NVCC),$(NVCC))

# Moved into place whole, so that an interrupted download is not taken for a compiler.
$(WHEEL_NVCC):
	rm -rf target/cuda target/cuda.partial
	python3 -m pip install --quiet --target target/cuda.partial \
	    'cuda-toolkit[nvcc,cccl,cudart,crt,nvvm]==13.0.2'
	mv target/cuda.partial target/cuda

# ---- Under emulation ----------------------------------------------------------------------------

STAND_IN := $(CURDIR)/target/stand-in
# The flag that finds cuda.h, wherever this toolkit keeps it.
CUDA_INCLUDES = $(shell $(NVCC) --dryrun -E kernels/module.cu 2>&1 | sed -n 's/^.. INCLUDES=//p')
STAND_IN_FLAGS := -std=c++17 -O2 -mavx2 -mfma -mf16c -fno-strict-aliasing -fcf-protection=none \
    -Wall -Wextra -Werror -Wno-unknown-pragmas -shared -fPIC -Wl,-Bsymbolic,-soname,libcuda.so

# Put this before `cargo test` to run the CUDA tests instead of skipping them.
WITH_STAND_IN := RELATA_STAND_IN=$(STAND_IN)

stand-in: $(STAND_IN)/libcuda.so $(STAND_IN)/libcuda-ancient.so

$(STAND_IN)/libcuda.so: $(wildcard kernels/* tests/cuda/stand_in/*) cuda.mk | nvcc
	mkdir -p $(@D)
	$(CXX) $(STAND_IN_FLAGS) -Ikernels $(CUDA_INCLUDES) tests/cuda/stand_in/driver.cpp -o $@

$(STAND_IN)/libcuda-ancient.so: tests/cuda/stand_in/ancient.cpp cuda.mk
	mkdir -p $(@D)
	$(CXX) $(STAND_IN_FLAGS) $< -o $@

test-cuda: nvcc stand-in
	$(WITH_STAND_IN) cargo test --release --test cuda

# ---- On a GPU -----------------------------------------------------------------------------------

# One program that needs no other file, so it can be copied to a machine with a GPU.
GPU_TESTS := target/gpu-tests

gpu-tests: nvcc
	cargo test --release --test cuda --no-run --message-format=json-render-diagnostics \
	    > $(GPU_TESTS).json
	cp "$$(sed -n 's|.*"executable":"\([^"]*/deps/cuda-[^"]*\)".*|\1|p' $(GPU_TESTS).json)" $(GPU_TESTS)
	rm $(GPU_TESTS).json

# Where there is no cargo, this runs the copy that `make gpu-tests` built elsewhere.
test-gpu: $(if $(shell command -v cargo),gpu-tests)
	RELATA_TEST_GPU=1 $(GPU_TESTS)
