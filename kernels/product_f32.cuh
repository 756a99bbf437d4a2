// The head's matrix product: out[m, n] = finish(x[m, k] * w[n, k]^T), all in f32.
//
// The head is a small share of the arithmetic, and its rounding decides the shape of a tree, so it
// does without tensor cores. It has few rows, so tiles are small, and four teams of threads each
// take a quarter of every stage. The quarters are the same for any m, and are added in order.
#pragma once
#include "tile.cuh"

namespace product_f32 {

// The grid is (m / SIDE, n / SIDE), rounded up. DEPTH divides k.
// src/heads/hfmre/cuda/launch.rs repeats these.
constexpr int SIDE = 32, DEPTH = 64, STAGES = 4, THREADS = 256;

// A thread of a team computes OWN x OWN outputs, SPACING apart.
constexpr int OWN = 4, SPACING = SIDE / OWN, TEAM = SPACING * SPACING, TEAMS = THREADS / TEAM;

using Panel = Tile<SIDE, 2 * DEPTH>;  // a float is as wide as two halves

struct Sums {
  int team = ptx::thread_index() / TEAM;
  int down = ptx::thread_index() % TEAM / SPACING, across = ptx::thread_index() % SPACING;
  float values[OWN][OWN] = {};

  DEVICE void add(Panel x, Panel w) {
    constexpr int CHUNKS = Panel::CHUNKS / TEAMS;
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS; ++chunk) {
      f32x4 xs[OWN], ws[OWN];
#pragma unroll
      for (int i = 0; i < OWN; ++i) {
        xs[i] = load_floats(x.address(down + i * SPACING, team * CHUNKS + chunk));
        ws[i] = load_floats(w.address(across + i * SPACING, team * CHUNKS + chunk));
      }
#pragma unroll
      for (int i = 0; i < OWN * OWN; ++i) {
        float& sum = values[i / OWN][i % OWN];
#pragma unroll
        for (int d = 0; d < 4; ++d) sum = fmaf(xs[i / OWN].value[d], ws[i % OWN].value[d], sum);
      }
    }
  }

  // Where a team leaves one sum. The longer rows keep a warp's stores in different banks.
  static DEVICE u32 address(int team, int row, int column) {
    return ptx::shared_base() + ((team * SIDE + row) * (SIDE + SPACING) + column) * 4;
  }

  DEVICE void store() const {
#pragma unroll
    for (int i = 0; i < OWN * OWN; ++i)
      ptx::store_shared(address(team, down + i / OWN * SPACING, across + i % OWN * SPACING),
                        same_bits<u32>(values[i / OWN][i % OWN]));
  }
};

// `x` and `w` point at the tile's first rows. It leaves each team's sums in shared memory.
DEVICE void multiply(const float* x, const float* w, int x_rows, int w_rows, int k) {
  const auto panel = [](int step, int which) {
    return Panel{ptx::shared_base() + (u32(step) % STAGES * 2 + which) * Panel::BYTES};
  };
  const auto fill = [&](int step) {
    if (step * DEPTH < k) {
      const auto halves = [=](const float* rows) {
        return reinterpret_cast<const f16*>(rows + step * DEPTH);
      };
      panel(step, 0).fill_async<THREADS>(halves(x), 2 * k, x_rows);
      panel(step, 1).fill_async<THREADS>(halves(w), 2 * k, w_rows);
    }
    ptx::copy_commit();  // even when empty, so that the waits below count steps
  };
#pragma unroll
  for (int step = 0; step < STAGES - 1; ++step) fill(step);
  Sums sums;
#pragma unroll 1
  for (int step = 0; step * DEPTH < k; ++step) {
    ptx::copy_wait<STAGES - 2>();
    ptx::sync_block();
    fill(step + STAGES - 1);
    sums.add(panel(step, 0), panel(step, 1));
  }
  ptx::sync_block();  // the sums take the stages' place
  sums.store();
  ptx::sync_block();
}

// `finish` takes a dot product and its column.
template <class Finish>
DEVICE void run(const float* x, const float* w, float* out, int m, int n, int k, Finish finish) {
  const int top = blockIdx.x * SIDE, left = blockIdx.y * SIDE;
  multiply(x + u64(top) * k, w + u64(left) * k, m - top, n - left, k);
  const int down = ptx::thread_index() / (SIDE / 4), across = ptx::thread_index() % (SIDE / 4) * 4;
  float totals[4] = {};
#pragma unroll
  for (int team = 0; team < TEAMS; ++team) {
    const f32x4 part = load_floats(Sums::address(team, down, across));
#pragma unroll
    for (int i = 0; i < 4; ++i) totals[i] += part.value[i];
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int row = top + down, column = left + across + i;
    if (row < m && column < n) out[u64(row) * n + column] = finish(totals[i], column);
  }
}

// tanh and the sigmoid would make an overflow look like a confident answer. This makes it a NaN.
DEVICE float nan_if_infinite(float value) { return fmaf(value, 0.0f, value); }

}  // namespace product_f32
