// The head's matrix product: out[m, n] = finish(x[m, k] * w[n, k]^T), all in f32.
//
// The head is a small share of the arithmetic, and its rounding decides the shape of a tree, so it
// does without tensor cores. One thread sums each dot product from first term to last.
#pragma once
#include "ptx.cuh"

namespace product_f32 {

// The grid is (m / SIDE, n / SIDE), rounded up. DEPTH divides k.
constexpr int SIDE = 32, DEPTH = 64, HALF = SIDE / 2, THREADS = HALF * HALF;

struct Panel {
  float values[SIDE][DEPTH + 1];  // the extra column puts each row in another bank

  DEVICE void fill(const float* from, int stride, int valid_rows) {
    const int column = ptx::thread_index() % DEPTH;
#pragma unroll
    for (int down = 0; down < SIDE; down += THREADS / DEPTH) {
      const int row = down + ptx::thread_index() / DEPTH;
      values[row][column] = row < valid_rows ? from[row * stride + column] : 0.0f;
    }
  }
};

struct Panels {
  Panel x, w;
};

// `finish` takes a dot product and its column. A thread computes four outputs, HALF apart.
template <class Finish>
DEVICE void run(const float* x, const float* w, float* out, int m, int n, int k, Finish finish) {
  Panels& panels = ptx::block_shared<Panels>();
  const int top = blockIdx.x * SIDE, left = blockIdx.y * SIDE;
  const int down = ptx::thread_index() / HALF, across = ptx::thread_index() % HALF;
  float sums[4] = {};
  for (int start = 0; start < k; start += DEPTH) {
    panels.x.fill(x + u64(top) * k + start, k, m - top);
    panels.w.fill(w + u64(left) * k + start, k, n - left);
    ptx::sync_block();
#pragma unroll 16
    for (int d = 0; d < DEPTH; ++d) {
#pragma unroll
      for (int i = 0; i < 4; ++i)
        sums[i] = fmaf(panels.x.values[down + i / 2 * HALF][d],
                       panels.w.values[across + i % 2 * HALF][d], sums[i]);
    }
    ptx::sync_block();
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int row = top + down + i / 2 * HALF, column = left + across + i % 2 * HALF;
    if (row < m && column < n) out[u64(row) * n + column] = finish(sums[i], column);
  }
}

// tanh and the sigmoid would make an overflow look like a confident answer. This makes it a NaN.
DEVICE float nan_if_infinite(float value) { return fmaf(value, 0.0f, value); }

}  // namespace product_f32
