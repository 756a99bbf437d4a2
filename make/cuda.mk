# The CUDA compiler, and the tests and benchmarks of the CUDA backend. docs/cuda.md explains them.

WHEEL_NVCC := $(CURDIR)/target/cuda/nvidia/cu13/bin/nvcc
ifeq ($(NVCC),)
NVCC := $(shell nvcc --version 2>/dev/null | grep -q 'release 1[23]\.' && command -v nvcc)
NVCC := $(or $(NVCC),$(WHEEL_NVCC))
endif
export NVCC

.PHONY: nvcc stand-in test-cuda test-gpu gpu-tests gpu-kit bench-gpu bench-gpu-training \
    bench-gpu-emulated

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
    -Wall -Wextra -Werror -Wno-unknown-pragmas -Wno-psabi -fPIC
STAND_IN_LINK := -shared -Wl,-Bsymbolic,-soname,libcuda.so
STAND_IN_PARTS := $(patsubst %,$(STAND_IN)/%.o,driver launch memory streams)

# Put this before `cargo test` to run the CUDA tests instead of skipping them.
WITH_STAND_IN := RELATA_STAND_IN=$(STAND_IN)

stand-in: $(STAND_IN)/libcuda.so $(STAND_IN)/libcuda-ancient.so

$(STAND_IN)/%.o: tests/cuda/stand_in/%.cpp $(wildcard tests/cuda/stand_in/*.h) make/cuda.mk | nvcc
	mkdir -p $(@D)
	$(CXX) $(STAND_IN_FLAGS) -Ikernels $(CUDA_INCLUDES) -c $< -o $@

$(STAND_IN)/launch.o: $(wildcard kernels/*.cu* kernels/train/*)

$(STAND_IN)/libcuda.so: $(STAND_IN_PARTS)
	$(CXX) $(STAND_IN_LINK) $^ -o $@

$(STAND_IN)/libcuda-ancient.so: tests/cuda/stand_in/ancient.cpp make/cuda.mk
	mkdir -p $(@D)
	$(CXX) $(STAND_IN_FLAGS) $(STAND_IN_LINK) $< -o $@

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
	RELATA_TEST_GPU=1 RELATA_CUDA_KERNELS=portable $(GPU_TESTS)
	RELATA_TEST_GPU=1 RELATA_CUDA_KERNELS=hopper $(GPU_TESTS)

GPU_KIT := target/gpu-kit
GPU_BENCH := benches/peers/gpu_encoder.py $(GPU_KIT)/librelata.so $(GPU_TESTS)
GPU_TRAINING_BENCH := benches/peers/gpu_training.py $(GPU_KIT)/relata $(GPU_TESTS)

# What a GPU machine with no compiler needs besides the sources.
gpu-kit: all gpu-tests
	mkdir -p $(GPU_KIT)
	cp $(RELEASE)/librelata.so $(RELEASE)/relata $(GPU_KIT)
	strip $(GPU_KIT)/* $(GPU_TESTS)

# Checks both families of kernels, then times them. It uses the PyTorch that is installed.
bench-gpu: $(if $(shell command -v cargo),gpu-kit)
	python3 $(GPU_BENCH)

# Checks training's kernels, then times them. Together, the two could take over ten minutes.
bench-gpu-training: $(if $(shell command -v cargo),gpu-kit)
	python3 $(GPU_TRAINING_BENCH)

# relata's half of both on the stand-in, at a tiny size. Its times mean nothing.
bench-gpu-emulated: gpu-kit stand-in target/pytorch/installed
	target/pytorch/bin/python $(GPU_BENCH) --stand-in $(STAND_IN)
	target/pytorch/bin/python $(GPU_TRAINING_BENCH) --stand-in $(STAND_IN)
