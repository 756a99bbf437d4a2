// The main loop of a matrix product on any GPU from sm_75 on: one block's tile of x * w^T.
//
// cp.async keeps a ring of stages full, and each warp loads its next fragments while it multiplies
// the present ones. Every dot product is summed in the same order whatever the
// tile, so the choice of kernel never changes a result.
#pragma once
#include "tile.cuh"

namespace gemm {

// Which operands are stored transposed, with k going down their rows.
enum class Transposed { Neither, W, Both };

template <int TOKENS_, int FEATURES_, int DEPTH_, int STAGES_, Format FORMAT_ = Format::F16,
          Transposed TRANSPOSED = Transposed::Neither>
struct Shape {
  static constexpr int TOKENS = TOKENS_, FEATURES = FEATURES_;  // the output tile
  static constexpr int DEPTH = DEPTH_;                          // columns of x and w in a stage
  static constexpr int STAGES = STAGES_;
  static constexpr Format FORMAT = FORMAT_;
  static constexpr bool X_TRANSPOSED = TRANSPOSED == Transposed::Both;
  static constexpr bool W_TRANSPOSED = TRANSPOSED != Transposed::Neither;

  static constexpr int WARPS_DOWN = 2, WARPS_ACROSS = 2, THREADS = 32 * WARPS_DOWN * WARPS_ACROSS;
  // One warp's part of the tile, in blocks of 16x16.
  static constexpr int DOWN = TOKENS / WARPS_DOWN / 16, ACROSS = FEATURES / WARPS_ACROSS / 16;

  using XTile = Tile<(X_TRANSPOSED ? DEPTH : TOKENS), (X_TRANSPOSED ? TOKENS : DEPTH)>;
  using WTile = Tile<(W_TRANSPOSED ? DEPTH : FEATURES), (W_TRANSPOSED ? FEATURES : DEPTH)>;
  using OutTile = Tile<TOKENS, FEATURES>;
  using Accumulators = float[DOWN][2 * ACROSS][4];
  static constexpr int STAGE_BYTES = XTile::BYTES + WTile::BYTES;
  static_assert(OutTile::BYTES <= STAGES * STAGE_BYTES);
  static_assert(STAGES * STAGE_BYTES <= 99 * 1024, "the most that sm_86 and sm_89 give a block");

  static DEVICE XTile x_tile(int stage) { return {ptx::shared_base() + stage * STAGE_BYTES}; }
  static DEVICE WTile w_tile(int stage) { return {x_tile(stage).base + XTile::BYTES}; }
  static DEVICE int first_down() { return warp_index() / WARPS_ACROSS * DOWN; }
  static DEVICE int first_across() { return warp_index() % WARPS_ACROSS * ACROSS; }
};

// A matrix as it is stored, from the tile's first element on. Rows past `rows` read as zeros.
struct Operand {
  const f16* data;
  int stride, rows;

  // Starts copying the stage that begins at `depth` along k.
  template <int THREADS, bool TRANSPOSED, class T>
  DEVICE void fill(T tile, int depth) const {
    if constexpr (TRANSPOSED)
      tile.template fill_async<THREADS>(data + u64(depth) * stride, stride, rows - depth);
    else
      tile.template fill_async<THREADS>(data + depth, stride, rows);
  }
};

// One warp's operands for 16 columns of a stage.
template <class S>
struct Fragments {
  f16x2 x[S::DOWN][4], w[S::ACROSS][4];

  DEVICE void load(int stage, int slice) {
#pragma unroll
    for (int i = 0; i < S::DOWN; ++i) {
      if constexpr (S::X_TRANSPOSED)
        S::x_tile(stage).load_a_transposed(x[i], slice, S::first_down() + i);
      else
        S::x_tile(stage).load_a(x[i], S::first_down() + i, slice);
    }
#pragma unroll
    for (int j = 0; j < S::ACROSS; ++j) {
      if constexpr (S::W_TRANSPOSED)
        S::w_tile(stage).load_b_transposed(w[j], slice, S::first_across() + j);
      else
        S::w_tile(stage).load_b(w[j], S::first_across() + j, slice);
    }
  }

  DEVICE void multiply_into(typename S::Accumulators& sums) const {
#pragma unroll
    for (int i = 0; i < S::DOWN; ++i) {
#pragma unroll
      for (int j = 0; j < S::ACROSS; ++j) {
        ptx::mma<S::FORMAT>(sums[i][2 * j], x[i], w[j][0], w[j][1]);
        ptx::mma<S::FORMAT>(sums[i][2 * j + 1], x[i], w[j][2], w[j][3]);
      }
    }
  }
};

// `visit` sees each set of fragments once. An operand that is not transposed must have columns up
// to the next multiple of DEPTH after k.
template <class S, class Visit>
DEVICE void multiply(typename S::Accumulators& sums, Operand x, Operand w, int k, Visit visit) {
  constexpr int SLICES = S::DEPTH / 16;
  const int steps = (k + S::DEPTH - 1) / S::DEPTH;
  const auto fill = [&](int stage, int step) {
    if (step < steps) {
      x.fill<S::THREADS, S::X_TRANSPOSED>(S::x_tile(stage), step * S::DEPTH);
      w.fill<S::THREADS, S::W_TRANSPOSED>(S::w_tile(stage), step * S::DEPTH);
    }
    ptx::copy_commit();  // even when empty, so that the waits below count steps
  };
#pragma unroll
  for (int stage = 0; stage < S::STAGES; ++stage) fill(stage, stage);
  ptx::copy_wait<S::STAGES - 1>();
  ptx::sync_block();

  Fragments<S> fragments[2];
  fragments[0].load(0, 0);
  int stage = 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int slice = 0; slice < SLICES - 1; ++slice) {
      fragments[(slice + 1) % 2].load(stage, slice + 1);
      fragments[slice % 2].multiply_into(sums);
      visit(fragments[slice % 2]);
    }
    // After this barrier the next stage has landed and no warp reads the present one.
    ptx::copy_wait<S::STAGES - 2>();
    ptx::sync_block();
    const int used = stage;
    stage = stage + 1 == S::STAGES ? 0 : stage + 1;
    fragments[0].load(stage, 0);  // stale, and unused, after the last step
    fragments[1].multiply_into(sums);
    visit(fragments[1]);
    fill(used, step + S::STAGES);
  }
}

}  // namespace gemm
