// out = softmax(q k^T / sqrt(head size)) v within each sequence of a packed batch.
//
// A row of `qkv` is [q | k | v], each of them heads x head size; a row of `out` is heads x head
// size. One block serves one head of one span of queries, 16 queries to a warp, and streams the
// sequence's keys and values through a ring of stages with an online softmax. Everything is counted
// from the sequence's own start, so its result does not depend on the batch around it.
#include "tile.cuh"

namespace attention {

// One block's work. For each sequence the host lists first_query = 0, QUERIES, 2 * QUERIES, ...
struct Span {
  int start, length;  // of the sequence, in tokens
  int first_query;    // counted from `start`
};

// src/backend/cuda/launch/encoder.rs repeats these.
constexpr int QUERIES = 64, KEYS = 32, STAGES = 3, THREADS = 2 * QUERIES;

constexpr float MASKED = -1e30f;

// One warp's 16 queries. A lane holds parts of two rows, r = 0 and r = 1, which lie 8 apart.
template <int HEAD>
struct Queries {
  static_assert(HEAD == 32 || HEAD == 64);
  static constexpr float SCALE = 1.44269504f * (HEAD == 64 ? 0.125f : 0.176776695f);  // for exp2

  f16x2 q[HEAD / 16][4];
  float output[HEAD / 8][4] = {};       // not yet divided by the total
  float maximum[2] = {MASKED, MASKED};  // the largest scaled score so far
  float total[2] = {};  // this lane's share of the sum of exp2(scaled score - maximum)

  // Takes in a tile of keys and values, of which the first `valid` (at least 1) exist.
  DEVICE void attend(Tile<KEYS, HEAD> keys, Tile<KEYS, HEAD> values, int valid) {
    float scores[KEYS / 8][4] = {};
#pragma unroll
    for (int d = 0; d < HEAD / 16; ++d) {
#pragma unroll
      for (int j = 0; j < KEYS / 16; ++j) {
        f16x2 k[4];
        keys.load_b(k, j, d);
        ptx::mma(scores[2 * j], q[d], k[0], k[1]);
        ptx::mma(scores[2 * j + 1], q[d], k[2], k[3]);
      }
    }
    if (valid < KEYS) {
      const int first_key = lane_index() % 4 * 2;
#pragma unroll
      for (int j = 0; j < KEYS / 8; ++j) {
#pragma unroll
        for (int i = 0; i < 4; ++i)
          if (first_key + 8 * j + i % 2 >= valid) scores[j][i] = MASKED;
      }
    }
    exponentiate(scores);
#pragma unroll
    for (int j = 0; j < KEYS / 16; ++j) {
      // Two results side by side are laid out just as one `a` operand.
      const float (&left)[4] = scores[2 * j], (&right)[4] = scores[2 * j + 1];
      const f16x2 weights[4] = {ptx::pack(left[0], left[1]), ptx::pack(left[2], left[3]),
                                ptx::pack(right[0], right[1]), ptx::pack(right[2], right[3])};
#pragma unroll
      for (int d = 0; d < HEAD / 16; ++d) {
        f16x2 v[4];
        values.load_b_transposed(v, j, d);
        ptx::mma(output[2 * d], weights, v[0], v[1]);
        ptx::mma(output[2 * d + 1], weights, v[2], v[3]);
      }
    }
  }

  // Turns scores into weights under the new maximum, and brings the sums so far under it too.
  DEVICE void exponentiate(float (&scores)[KEYS / 8][4]) {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float largest = MASKED;
#pragma unroll
      for (int j = 0; j < KEYS / 8; ++j)
        largest = fmaxf(largest, fmaxf(scores[j][2 * r], scores[j][2 * r + 1]));
      const float new_maximum = fmaxf(maximum[r], row_max(largest) * SCALE);
      const float rescale = ptx::exp2(maximum[r] - new_maximum);
      maximum[r] = new_maximum;
      total[r] *= rescale;
#pragma unroll
      for (int i = 2 * r; i < 2 * r + 2; ++i) {
#pragma unroll
        for (int d = 0; d < HEAD / 8; ++d) output[d][i] *= rescale;
#pragma unroll
        for (int j = 0; j < KEYS / 8; ++j) {
          // An overflowed key can score minus infinity and so vanish. Times 0, that is a NaN.
          total[r] = fmaf(scores[j][i], 0.0f, total[r]);
          scores[j][i] = ptx::exp2(fmaf(scores[j][i], SCALE, -new_maximum));
          total[r] += scores[j][i];
        }
      }
    }
  }

  // Writes the first `valid` rows, through `tile` so that they leave in 16-byte pieces.
  DEVICE void store(Tile<16, HEAD> tile, f16* out, int stride, int valid) const {
    const float upper = 1.0f / row_sum(total[0]), lower = 1.0f / row_sum(total[1]);
    ptx::sync_warp();
#pragma unroll
    for (int d = 0; d < HEAD / 8; ++d) {
      const float (&o)[4] = output[d];
      tile.store_d(0, d, ptx::pack(o[0] * upper, o[1] * upper),
                   ptx::pack(o[2] * lower, o[3] * lower));
    }
    ptx::sync_warp();
    constexpr int CHUNKS = HEAD / 8;
    const int lane = lane_index(), chunk = lane % CHUNKS;
#pragma unroll
    for (int down = 0; down < 16; down += 32 / CHUNKS) {
      const int row = down + lane / CHUNKS;
      const f16x8 piece = ptx::load_shared(tile.address(row, chunk));
      if (row < valid) reinterpret_cast<f16x8*>(out + row * stride)[chunk] = piece;
    }
  }
};

template <int HEAD>
DEVICE void run(const f16* qkv, const Span* spans, f16* out) {
  using QTile = Tile<QUERIES, HEAD>;
  using KVTile = Tile<KEYS, HEAD>;
  const QTile q_tile{ptx::shared_base()};
  const auto k_tile = [&](int step) {
    return KVTile{q_tile.base + QTile::BYTES + u32(step) % STAGES * 2 * KVTile::BYTES};
  };
  const auto v_tile = [&](int step) { return KVTile{k_tile(step).base + KVTile::BYTES}; };

  const Span span = spans[blockIdx.y];
  if (span.length == 0) return;  // it only fills up a graph's list
  const int hidden = gridDim.x * HEAD, stride = 3 * hidden;
  qkv += u64(span.start) * stride + blockIdx.x * HEAD;

  // Rows past the sequence's end become zeros: a weight of 0 would not hide a stray NaN value.
  const auto fill = [&](int step) {
    const int valid = span.length - step * KEYS;
    if (valid > 0) {
      const f16* row = qkv + step * KEYS * stride;
      k_tile(step).template fill_async<THREADS>(row + hidden, stride, valid);
      v_tile(step).template fill_async<THREADS>(row + 2 * hidden, stride, valid);
    }
    ptx::copy_commit();  // even when empty, so that the waits below count steps
  };
  q_tile.template fill_async<THREADS>(qkv + span.first_query * stride, stride,
                                      span.length - span.first_query);
#pragma unroll
  for (int step = 0; step < STAGES - 1; ++step) fill(step);

  const int warp = warp_index(), first_query = span.first_query + 16 * warp;
  const bool has_queries = first_query < span.length;  // otherwise the warp only helps to copy
  const Tile<16, HEAD> warp_rows{q_tile.address(0, 0, warp)};
  Queries<HEAD> queries;
#pragma unroll 1
  for (int step = 0; step * KEYS < span.length; ++step) {
    ptx::copy_wait<STAGES - 2>();
    ptx::sync_block();
    fill(step + STAGES - 1);
    if (!has_queries) continue;
    if (step == 0) {
#pragma unroll
      for (int d = 0; d < HEAD / 16; ++d) warp_rows.load_a(queries.q[d], 0, d);
    }
    queries.attend(k_tile(step), v_tile(step), span.length - step * KEYS);
  }
  if (!has_queries) return;
  // The span's start is read again, since keeping it would cost the loop a register.
  out += u64(spans[blockIdx.y].start + first_query) * hidden + blockIdx.x * HEAD;
  queries.store(warp_rows, out, hidden, span.length - first_query);
}

}  // namespace attention

// The grid is (heads, spans).
KERNEL(attention_32, attention::THREADS, const f16* qkv, const attention::Span* spans, f16* out) {
  attention::run<32>(qkv, spans, out);
}

// Left to itself, the compiler takes just too many registers for a fourth block. Turing has shared
// memory for only two.
BOUNDED_KERNEL(attention_64, attention::THREADS, RELATA_TURING ? 2 : 4, const f16* qkv,
               const attention::Span* spans, f16* out) {
  attention::run<64>(qkv, spans, out);
}
