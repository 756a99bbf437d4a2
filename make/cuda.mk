# The CUDA compiler, and the tests and benchmarks of the CUDA backend. docs/cuda.md explains them.

# CUDA 12, so that the library runs on drivers from 525. `make NVCC=PATH` takes another compiler.
CUDA_12 := $(CURDIR)/target/cuda-12
WHEEL_NVCC := $(CUDA_12)/nvrtc.py
ifeq ($(NVCC),)
NVCC := $(shell nvcc --version 2>/dev/null | grep -q 'release 12\.' && command -v nvcc)
NVCC := $(or $(NVCC),$(WHEEL_NVCC))
endif
export NVCC

.PHONY: nvcc stand-in test-cuda gpu-tests gpu-kit check-gpu test-gpu bench-gpu bench-gpu-training \
    bench-gpu-emulated test-gpu-script

nvcc: $(filter $(WHEEL_NVCC),$(NVCC))

$(WHEEL_NVCC): make/nvrtc.py | $(CUDA_12)
	install $< $@

# Not 12.9, whose PTX the first drivers for Blackwell cards cannot read. The second wheel has cuda.h,
# for the stand-in. They are moved into place whole, in case the download is interrupted.
$(CUDA_12):
	rm -rf $@.partial
	python3 -m pip install --quiet --target $@.partial \
	    nvidia-cuda-nvrtc-cu12==12.8.93 nvidia-cuda-runtime-cu12==12.8.90
	mv $@.partial $@

# ---- Under emulation ----------------------------------------------------------------------------

STAND_IN := $(CURDIR)/target/stand-in
# The flag that finds cuda.h, wherever this toolkit keeps it.
ifeq ($(NVCC),$(WHEEL_NVCC))
CUDA_INCLUDES := -I$(CUDA_12)/nvidia/cuda_runtime/include
else
CUDA_INCLUDES = $(shell $(NVCC) --dryrun -E kernels/module.cu 2>&1 | sed -n 's/^.. INCLUDES=//p')
endif
STAND_IN_FLAGS := -std=c++17 -O2 -mavx2 -mfma -mf16c -fno-strict-aliasing -fcf-protection=none \
    -Wall -Wextra -Werror -Wno-unknown-pragmas -Wno-psabi -fPIC
STAND_IN_LINK := -shared -Wl,-Bsymbolic,-soname,libcuda.so.1
STAND_IN_PARTS := $(patsubst %,$(STAND_IN)/%.o,driver launch memory streams)

# Put this before `cargo test` to run the CUDA tests instead of skipping them.
WITH_STAND_IN := RELATA_STAND_IN=$(STAND_IN)

stand-in: $(STAND_IN)/libcuda.so.1 $(STAND_IN)/ancient/libcuda.so.1 $(STAND_IN)/stub/libcuda.so

$(STAND_IN)/%.o: tests/cuda/stand_in/%.cpp $(wildcard tests/cuda/stand_in/*.h) | nvcc
	mkdir -p $(@D)
	$(CXX) $(STAND_IN_FLAGS) -Ikernels $(CUDA_INCLUDES) -c $< -o $@

$(STAND_IN)/launch.o: $(wildcard kernels/*.cu* kernels/train/*)

$(STAND_IN)/libcuda.so.1: $(STAND_IN_PARTS)
	$(CXX) $(STAND_IN_LINK) $^ -o $@

$(STAND_IN)/ancient/libcuda.so.1: tests/cuda/stand_in/ancient.cpp
$(STAND_IN)/stub/libcuda.so: tests/cuda/stand_in/stub.cpp
$(STAND_IN)/ancient/libcuda.so.1 $(STAND_IN)/stub/libcuda.so:
	mkdir -p $(@D)
	$(CXX) $(STAND_IN_FLAGS) $(STAND_IN_LINK) $< -o $@

test-cuda: nvcc stand-in
	$(WITH_STAND_IN) cargo test --release --test cuda

# ---- On a GPU -----------------------------------------------------------------------------------

GPU_TESTS := target/gpu-tests
GPU_KIT := target/gpu-kit
GPU_CHECK := python3 benches/peers/gpu_check.py
SAMPLE := examples/sample/train.jsonl
# The smallest pretrained BERT: 18 MB.
KIT_ENCODER := google/bert_uncased_L-2_H-128_A-2

# The tests as one program that needs no other file.
gpu-tests: nvcc
	cargo test --release --test cuda --no-run --message-format=json-render-diagnostics \
	    > $(GPU_TESTS).json
	cp "$$(sed -n 's|.*"executable":"\([^"]*/deps/cuda-[^"]*\)".*|\1|p' $(GPU_TESTS).json)" $(GPU_TESTS)
	rm $(GPU_TESTS).json

# $(call fill_kit,FOLDER,ENCODER): the programs, and a model trained on the sample.
define fill_kit
	mkdir -p $(1)
	cp $(RELEASE)/librelata.so $(RELEASE)/relata $(GPU_TESTS) $(1)
	strip $(1)/librelata.so $(1)/relata $(1)/gpu-tests
	$(RELEASE)/relata train $(SAMPLE) --encoder $(2) --rate 1e-3 --epochs 30 --out $(1)/model
endef

gpu-kit: all gpu-tests
	$(call fill_kit,$(GPU_KIT),$(KIT_ENCODER))
	python3 benches/peers/gpu_kit.py $(GPU_KIT) $(GPU_KIT).tar.xz

# A kit that is there is not built again, since a GPU machine may have no compiler or no network.
$(GPU_KIT).tar.xz:
	$(MAKE) gpu-kit

check-gpu: $(GPU_KIT).tar.xz
	$(GPU_CHECK)

test-gpu: $(GPU_KIT).tar.xz
	$(GPU_CHECK) --only scoring facts training

bench-gpu: $(GPU_KIT).tar.xz
	$(GPU_CHECK) --only scoring timing sanitizers

bench-gpu-training: $(GPU_KIT).tar.xz
	$(GPU_CHECK) --only training training-timing sanitizers

# ---- The same script on the stand-in ------------------------------------------------------------

# $(call on_three_cards,KIT)
on_three_cards = set -e; for card in T4 A100 H100; do \
    $(GPU_CHECK) --kit $(1) --stand-in $$card --out target/gpu-check/$$card; done

bench-gpu-emulated: gpu-kit stand-in
	$(call on_three_cards,$(GPU_KIT).tar.xz)

# For `make test`: its model starts from random weights, so nothing is downloaded.
test-gpu-script: all gpu-tests stand-in
	python3 benches/peers/random_bert.py target/tiny-kit/encoder $(SAMPLE)
	$(call fill_kit,target/tiny-kit,target/tiny-kit/encoder)
	$(call on_three_cards,target/tiny-kit)
