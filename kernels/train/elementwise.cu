// Operations on each element alone, a thread to each of `quads` fours.
#include "dropout.cuh"

KERNEL(train_to_bf16, BLOCK_THREADS, const f32x4* x, bf16x4* out, u64 quads) {
  const u64 at = thread_index_in_grid();
  if (at < quads) out[at] = to_bf16(x[at]);
}

KERNEL(train_dropout, BLOCK_THREADS, f32x4* x, Dropout dropout, u64 quads) {
  const u64 at = thread_index_in_grid();
  if (at < quads) x[at] = dropout.apply(x[at], at);
}

KERNEL(train_tanh, BLOCK_THREADS, f32x4* x, u64 quads) {
  const u64 at = thread_index_in_grid();
  if (at >= quads) return;
  f32x4 y = x[at];
  EACH_OF_FOUR(i) y.value[i] = tanhf(y.value[i]);
  x[at] = y;
}

KERNEL(train_tanh_backward, BLOCK_THREADS, f32x4* gradient, const f32x4* output, u64 quads) {
  const u64 at = thread_index_in_grid();
  if (at >= quads) return;
  f32x4 g = gradient[at];
  const f32x4 y = output[at];
  EACH_OF_FOUR(i) g.value[i] *= 1 - y.value[i] * y.value[i];
  gradient[at] = g;
}
