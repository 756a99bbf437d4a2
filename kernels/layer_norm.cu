// LayerNorm in place, a warp to each row. One infinite element makes its whole row NaN.
#include "hidden_row.cuh"

KERNEL(layer_norm, BLOCK_THREADS, f16* x, const float* gain, const float* bias, int tokens,
       int hidden, float epsilon) {
  const int token = warp_index_in_grid();
  if (token >= tokens) return;
  x += u64(token) * hidden;
  HiddenRow row{hidden};
  row.add(x);
  row.normalise_into(x, gain, bias, epsilon);
}
