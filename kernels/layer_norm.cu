// LayerNorm in place, a warp to each row. One infinite element makes its whole row NaN.
#include "hidden_row.cuh"

// The bound keeps the compiler from spilling to fit an eighth block.
BOUNDED_KERNEL(layer_norm, BLOCK_THREADS, 7, f16* x, const float* gain, const float* bias,
               int tokens, int hidden, float epsilon) {
  const int token = warp_index_in_grid();
  if (token >= tokens) return;
  x += u64(token) * hidden;
  HiddenRow row{hidden};
  row.add(x);
  row.normalise_into(x, gain, bias, epsilon);
}
