// Four neighbouring numbers, which is what one of training's threads loads and stores.
#pragma once
#include "../tile.cuh"

#define EACH_OF_FOUR(i) _Pragma("unroll") for (int i = 0; i < 4; ++i)

DEVICE u64 thread_index_in_grid() { return u64(blockIdx.x) * BLOCK_THREADS + ptx::thread_index(); }

DEVICE float low_half(bf16x2 pair) { return same_bits<float>(pair << 16); }
DEVICE float high_half(bf16x2 pair) { return same_bits<float>(pair & 0xFFFF0000); }

DEVICE bf16x4 to_bf16(f32x4 x) {
  return {{ptx::pack_bf16(x.value[0], x.value[1]), ptx::pack_bf16(x.value[2], x.value[3])}};
}

DEVICE f32x4 to_f32(bf16x4 x) {
  return {{low_half(x.pair[0]), high_half(x.pair[0]), low_half(x.pair[1]), high_half(x.pair[1])}};
}

DEVICE void add_scaled(f32x4& sum, f32x4 term, float scale = 1) {
  EACH_OF_FOUR(i) sum.value[i] = fmaf(term.value[i], scale, sum.value[i]);
}
