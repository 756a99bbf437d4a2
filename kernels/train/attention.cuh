// What training's attention kernels share.
//
// In each, a block serves one head of one sentence. Every warp keeps 16 rows in registers, of the
// queries or of the keys, and the other side streams through shared memory in tiles. So every
// output has one writer, and the weights are never stored. The grid is (heads * blocks for the
// longest sentence, sentences).
#pragma once
#include "dropout.cuh"
#include "list.cuh"

namespace train_attention {

// src/backend/cuda/train/launch/attention.rs repeats these.
constexpr int BLOCK_ROWS = 16 * BLOCK_WARPS, TILE_ROWS = 32, STAGES = 3;

struct Extent {
  int first_query, queries, first_key, keys;
};

// What the softmax of one query and head leaves for the backward pass.
struct alignas(8) Statistics {
  float log_total;  // log2 of the sum of its exponentials
  float mean;       // of its weights' gradients, under those weights
};

// Queries, keys and values, or their gradients. A token's value follows its key.
struct Projections {
  bf16 *queries, *keys;
  int query_stride, key_stride;
};

struct Problem {
  Projections inputs;
  bf16* context;
  Statistics* statistics;  // [queries, heads]
  Dropout dropout;
  int heads;
  int first_sentence;  // of this launch, among all
};

// One head's columns of some rows.
struct Rows {
  bf16* data;
  int stride, count;
};

// A warp's 16 rows against a tile of streamed ones. Element [j][e] belongs to the lane's row
// e / 2, and to the streamed row streamed_row(j, e).
using Scores = float[TILE_ROWS / 8][4];

DEVICE int streamed_row(int j, int e) { return 8 * j + lane_index() % 4 * 2 + e % 2; }

#define EACH_SCORE(j, e) _Pragma("unroll") for (int j = 0; j < TILE_ROWS / 8; ++j) EACH_OF_FOUR(e)

template <int HEAD>
// One block's part of the problem.
struct Block {
  static constexpr float SCALE = HEAD == 64 ? 0.125f : 0.176776695f;
  static constexpr float SCALE_LOG2 = 1.44269504f * SCALE;
  using StreamedTile = Tile<TILE_ROWS, HEAD>;
  using Fragments = bf16x2[HEAD / 16][4];  // as mma()'s `a`
  using Sums = float[HEAD / 8][4];

  Extent extent;
  int heads, head, block_row;
  Dropout dropout;

  DEVICE Block(const Problem& problem, Extent extent)
      : extent(extent),
        heads(problem.heads),
        head(blockIdx.x % heads),
        block_row(blockIdx.x / heads * BLOCK_ROWS),
        dropout(problem.dropout.stream((problem.first_sentence + blockIdx.y) * heads + head)) {}

  DEVICE Rows rows(bf16* matrix, int stride, int first, int count) const {
    return {matrix + u64(first) * stride + head * HEAD, stride, count};
  }
  DEVICE Rows queries(Projections of) const {
    return rows(of.queries, of.query_stride, extent.first_query, extent.queries);
  }
  DEVICE Rows keys(Projections of) const {
    return rows(of.keys, of.key_stride, extent.first_key, extent.keys);
  }
  DEVICE Rows values(Projections of) const {
    return rows(of.keys + heads * HEAD, of.key_stride, extent.first_key, extent.keys);
  }
  DEVICE Rows context(bf16* matrix) const {
    return rows(matrix, heads * HEAD, extent.first_query, extent.queries);
  }
  DEVICE Statistics& statistics(const Problem& problem, int query) const {
    return problem.statistics[u64(extent.first_query + query) * heads + head];
  }
  DEVICE float mask(int query, int key) const { return dropout.factor(query * extent.keys + key); }

  // A lane holds parts of two of its warp's rows, r = 0 and r = 1.
  DEVICE int warp_row() const { return block_row + 16 * warp_index(); }
  DEVICE int lane_row(int r) const { return warp_row() + lane_index() / 4 + 8 * r; }
  DEVICE bf16x2& lane_pair(Rows rows, int r, int chunk) const {
    bf16* const row = rows.data + u64(lane_row(r)) * rows.stride;
    return reinterpret_cast<bf16x2*>(row)[4 * chunk + lane_index() % 4];
  }

  DEVICE void load(Fragments& fragments, Rows rows) const {
#pragma unroll
    for (int d = 0; d < HEAD / 16; ++d) {
      EACH_OF_FOUR(i) {
        fragments[d][i] = lane_row(i % 2) < rows.count ? lane_pair(rows, i % 2, 2 * d + i / 2) : 0;
      }
    }
  }

  DEVICE void store(Rows rows, const Sums& sums, int r, float scale) const {
    if (lane_row(r) >= rows.count) return;
#pragma unroll
    for (int d = 0; d < HEAD / 8; ++d)
      lane_pair(rows, r, d) = ptx::pack_bf16(sums[d][2 * r] * scale, sums[d][2 * r + 1] * scale);
  }

  // Calls visit(tile of `one`, tile of `other`, their first row) in each warp that holds some of
  // `held_rows` rows. The rest only help to copy. Rows past the end are zeros.
  template <class Visit>
  DEVICE void stream(Rows one, Rows other, int held_rows, Visit visit) const {
    const auto tile = [](int step, int which) {
      return StreamedTile{ptx::shared_base() +
                          (u32(step) % STAGES * 2 + which) * StreamedTile::BYTES};
    };
    const auto fill = [&](int step) {
      const int first = step * TILE_ROWS, valid = one.count - first;
      if (valid > 0) {
        tile(step, 0).template fill_async<BLOCK_THREADS>(one.data + first * one.stride, one.stride,
                                                         valid);
        tile(step, 1).template fill_async<BLOCK_THREADS>(other.data + first * other.stride,
                                                         other.stride, valid);
      }
      ptx::copy_commit();  // even when empty, so that the waits below count steps
    };
#pragma unroll
    for (int step = 0; step < STAGES - 1; ++step) fill(step);
#pragma unroll 1
    for (int step = 0; step * TILE_ROWS < one.count; ++step) {
      ptx::copy_wait<STAGES - 2>();
      ptx::sync_block();
      fill(step + STAGES - 1);
      if (warp_row() < held_rows) visit(tile(step, 0), tile(step, 1), step * TILE_ROWS);
    }
  }

  // scores += fragments * tile^T.
  static DEVICE void add_scores(Scores& scores, const Fragments& fragments, StreamedTile tile) {
#pragma unroll
    for (int d = 0; d < HEAD / 16; ++d) {
#pragma unroll
      for (int j = 0; j < TILE_ROWS / 16; ++j) {
        bf16x2 b[4];
        tile.load_b(b, j, d);
        ptx::mma<Format::Bf16>(scores[2 * j], fragments[d], b[0], b[1]);
        ptx::mma<Format::Bf16>(scores[2 * j + 1], fragments[d], b[2], b[3]);
      }
    }
  }

  // sums += weights * tile.
  static DEVICE void add_weighted(Sums& sums, const Scores& weights, StreamedTile tile) {
#pragma unroll
    for (int j = 0; j < TILE_ROWS / 16; ++j) {
      bf16x2 a[4];  // two results side by side are laid out just as one `a` operand
      EACH_OF_FOUR(i) {
        const float (&result)[4] = weights[2 * j + i / 2];
        a[i] = ptx::pack_bf16(result[i % 2 * 2], result[i % 2 * 2 + 1]);
      }
#pragma unroll
      for (int d = 0; d < HEAD / 16; ++d) {
        bf16x2 b[4];
        tile.load_b_transposed(b, j, d);
        ptx::mma<Format::Bf16>(sums[2 * d], a, b[0], b[1]);
        ptx::mma<Format::Bf16>(sums[2 * d + 1], a, b[2], b[3]);
      }
    }
  }
};

}  // namespace train_attention
