// Pooling: picking out the states that make a sentence's vector, and handing them to the f32 head.
// Both kernels give a warp to each row of `out`.
#include "warp.cuh"

KERNEL(gather_rows, BLOCK_THREADS, const f16x8* x, const int* rows, f16x8* out, int count,
       int hidden) {
  const int row = warp_index_in_grid(), pieces = hidden / 8;
  if (row >= count) return;
  for (int piece = lane_index(); piece < pieces; piece += 32)
    out[u64(row) * pieces + piece] = x[u64(rows[row]) * pieces + piece];
}

KERNEL(widen_rows, BLOCK_THREADS, const f16x2* x, float* out, int count, int width) {
  const int row = warp_index_in_grid();
  if (row >= count) return;
  for (int column = 2 * lane_index(); column < width; column += 64) {
    const u64 at = u64(row) * width + column;
    ptx::unpack(x[at / 2], out[at], out[at + 1]);
  }
}
