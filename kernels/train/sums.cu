// Sums over many rows, in an order that only their number decides.
#include "quad.cuh"

// Each warp leaves its part of the sum, for the host to add up.
KERNEL(train_sum_of_squares, BLOCK_THREADS, const f32x4* x, float* partial_sums, u64 quads) {
  float sum = 0;
#pragma unroll 4
  for (u64 at = thread_index_in_grid(); at < quads; at += gridDim.x * BLOCK_THREADS) {
    const f32x4 four = x[at];
    EACH_OF_FOUR(i) sum = fmaf(four.value[i], four.value[i], sum);
  }
  sum = warp_sum(sum);
  if (lane_index() == 0) partial_sums[warp_index_in_grid()] = sum;
}

namespace column_sums {

// A block takes QUADS of each row, and its teams take the rows in turn.
// src/backend/cuda/train/launch/rows.rs repeats these.
constexpr int QUADS = 4, THREADS = 256, TEAMS = THREADS / QUADS;

struct PartialSums {
  f32x4 of[TEAMS][QUADS];
};

}  // namespace column_sums

// Adds every row of `terms` to `sum`. The grid spans a row exactly.
KERNEL(train_column_sums, column_sums::THREADS, const f32x4* terms, f32x4* sum, int rows) {
  using namespace column_sums;
  const int team = ptx::thread_index() / QUADS, member = ptx::thread_index() % QUADS;
  const int width = gridDim.x * QUADS, quad = blockIdx.x * QUADS + member;
  f32x4 partial = {};
#pragma unroll 8
  for (int row = team; row < rows; row += TEAMS)
    add_scaled(partial, terms[u64(row) * width + quad]);
  PartialSums& partial_sums = ptx::block_shared<PartialSums>();
  partial_sums.of[team][member] = partial;
  ptx::sync_block();
  if (team > 0) return;
  f32x4 total = sum[quad];
#pragma unroll 8
  for (int other = 0; other < TEAMS; ++other) add_scaled(total, partial_sums.of[other][member]);
  sum[quad] = total;
}

// Adds each of the `slices` of a split-k product to `sum`, in order. A thread to each quad.
KERNEL(train_add_slices, BLOCK_THREADS, const f32x4* terms, f32x4* sum, int slices, u64 quads) {
  const u64 at = thread_index_in_grid();
  if (at >= quads) return;
  f32x4 total = sum[at];
#pragma unroll 4
  for (int slice = 0; slice < slices; ++slice) add_scaled(total, terms[slice * quads + at]);
  sum[at] = total;
}
