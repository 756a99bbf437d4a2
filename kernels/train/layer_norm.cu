// LayerNorm in f32, forward and backward, a warp to each row. `width` counts quads.
#include "dropout.cuh"

namespace norm_rows {

constexpr int PIECES = MAX_HIDDEN / 128;

// A lane's part of a row: one quad out of each 32, and zeros past the end.
using Row = f32x4[PIECES];

// Calls `visit` with each piece that this lane has, and its quad's place in the row.
template <class Visit>
DEVICE void each_piece(int width, Visit visit) {
#pragma unroll
  for (int piece = 0; piece < PIECES; ++piece)
    if (32 * piece + lane_index() < width) visit(piece, 32 * piece + lane_index());
}

// Brings `row` to mean 0 and variance 1, and gives what it was scaled by.
DEVICE float standardise(Row& row, int width, float epsilon) {
  const float inverse_width = 0.25f / width;
  float sum = 0, squares = 0;
  each_piece(width, [&](int p, int) { EACH_OF_FOUR(i) sum += row[p].value[i]; });
  const float mean = warp_sum(sum) * inverse_width;
  each_piece(width, [&](int p, int) {
    EACH_OF_FOUR(i) {
      row[p].value[i] -= mean;
      squares = fmaf(row[p].value[i], row[p].value[i], squares);
    }
  });
  const float variance = warp_sum(squares) * inverse_width;
  // An infinite variance would quietly turn the row into zeros. Times 0, it is a NaN.
  const float scale = fmaf(variance, 0.0f, ptx::rsqrt(variance + epsilon));
  each_piece(width, [&](int p, int) { EACH_OF_FOUR(i) row[p].value[i] *= scale; });
  return scale;
}

}  // namespace norm_rows

// `norm` is the gain and then the bias. The result goes to the residual path in f32, and to the
// next product in bf16.
KERNEL(train_norm, BLOCK_THREADS, const f32x4* __restrict__ x, const f32x4* __restrict__ norm,
       f32x4* __restrict__ out, bf16x4* __restrict__ operand, int rows, int width, float epsilon) {
  using namespace norm_rows;
  if (warp_index_in_grid() >= rows) return;
  const u64 start = u64(warp_index_in_grid()) * width;
  Row row = {};
  each_piece(width, [&](int p, int quad) { row[p] = x[start + quad]; });
  standardise(row, width, epsilon);
  each_piece(width, [&](int p, int quad) {
    const f32x4 gain = norm[quad];
    f32x4 y = norm[width + quad];
    EACH_OF_FOUR(i) y.value[i] = fmaf(row[p].value[i], gain.value[i], y.value[i]);
    out[start + quad] = y;
    operand[start + quad] = to_bf16(y);
  });
}

// Turns `gradient` into that of x, and copies it through `dropout` to `branch`. The grid's warps
// take the rows in turn. Each leaves a row of `partial_sums`: its part of the gradients of `norm`.
KERNEL(train_norm_backward, BLOCK_THREADS, const f32x4* __restrict__ x,
       const f32x4* __restrict__ norm, f32x4* __restrict__ gradient, bf16x4* __restrict__ branch,
       f32x4* __restrict__ partial_sums, Dropout dropout, int rows, int width, float epsilon) {
  using namespace norm_rows;
  Row gains = {}, biases = {};
#pragma unroll 1
  for (int number = warp_index_in_grid(); number < rows; number += gridDim.x * BLOCK_WARPS) {
    const u64 start = u64(number) * width;
    Row row = {}, d_row = {};
    each_piece(width, [&](int p, int quad) {
      row[p] = x[start + quad];
      d_row[p] = gradient[start + quad];
    });
    const float scale = standardise(row, width, epsilon);
    float mean_d = 0, mean_d_row = 0;
    each_piece(width, [&](int p, int quad) {
      const f32x4 gain = norm[quad];
      EACH_OF_FOUR(i) {
        float& d = d_row[p].value[i];
        biases[p].value[i] += d;
        gains[p].value[i] = fmaf(d, row[p].value[i], gains[p].value[i]);
        d *= gain.value[i];
        mean_d += d;
        mean_d_row = fmaf(d, row[p].value[i], mean_d_row);
      }
    });
    mean_d = warp_sum(mean_d) * (0.25f / width);
    mean_d_row = warp_sum(mean_d_row) * (0.25f / width);
    each_piece(width, [&](int p, int quad) {
      f32x4 g;
      EACH_OF_FOUR(i)
      g.value[i] = scale * (d_row[p].value[i] - mean_d - mean_d_row * row[p].value[i]);
      gradient[start + quad] = g;
      branch[start + quad] = to_bf16(dropout.apply(g, start + quad));
    });
  }
  partial_sums += u64(warp_index_in_grid()) * 2 * width;
  each_piece(width, [&](int p, int quad) {
    partial_sums[quad] = gains[p];
    partial_sums[width + quad] = biases[p];
  });
}
