// Attention's backward pass, as two kernels that each compute the weights again: one for the
// queries, and after it one for the keys and values. A name that begins `d_` is a gradient.
#include "attention.cuh"

namespace train_attention {

// It also leaves each query's mean, which equals the dot product of its context and d_context.
template <int HEAD>
DEVICE void query_gradients(const Problem& problem, Extent extent, bf16* d_context,
                            Projections out) {
  using T = Block<HEAD>;
  const T work(problem, extent);
  if (work.block_row >= extent.queries) return;
  typename T::Fragments queries, d_rows, context;
  work.load(queries, work.queries(problem.inputs));
  work.load(d_rows, work.context(d_context));
  work.load(context, work.context(problem.context));

  Statistics row_statistics[2] = {};
#pragma unroll
  for (int d = 0; d < HEAD / 16; ++d) {
    EACH_OF_FOUR(i) {
      const bf16x2 a = d_rows[d][i], b = context[d][i];
      row_statistics[i % 2].mean += low_half(a) * low_half(b) + high_half(a) * high_half(b);
    }
  }
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    row_statistics[r].mean = row_sum(row_statistics[r].mean);
    if (work.lane_row(r) >= extent.queries) continue;
    Statistics& stored = work.statistics(problem, work.lane_row(r));
    row_statistics[r].log_total = stored.log_total;
    if (lane_index() % 4 == 0) stored.mean = row_statistics[r].mean;
  }

  typename T::Sums sums = {};
  const auto visit = [&](auto keys, auto values, int first) {
    Scores scores = {}, d_scores = {};
    T::add_scores(scores, queries, keys);
    T::add_scores(d_scores, d_rows, values);
    EACH_SCORE(j, e) {
      const int key = first + streamed_row(j, e);
      const float weight =
          ptx::exp2(fmaf(scores[j][e], T::SCALE_LOG2, -row_statistics[e / 2].log_total));
      const float d_weight =
          d_scores[j][e] * work.mask(work.lane_row(e / 2), key) - row_statistics[e / 2].mean;
      d_scores[j][e] = key < extent.keys ? weight * d_weight : 0;
    }
    T::add_weighted(sums, d_scores, keys);
  };
  work.stream(work.keys(problem.inputs), work.values(problem.inputs), extent.queries, visit);
#pragma unroll
  for (int r = 0; r < 2; ++r) work.store(work.queries(out), sums, r, T::SCALE);
}

template <int HEAD>
DEVICE void key_value_gradients(const Problem& problem, Extent extent, bf16* d_context,
                                Projections out) {
  using T = Block<HEAD>;
  const T work(problem, extent);
  if (work.block_row >= extent.keys) return;
  typename T::Fragments keys, values;
  work.load(keys, work.keys(problem.inputs));
  work.load(values, work.values(problem.inputs));

  typename T::Sums key_sums = {}, value_sums = {};
  const auto visit = [&](auto queries, auto d_tile, int first) {
    // A query past the end is all zeros, as is its d_context, so it adds nothing.
    Statistics tile_statistics[TILE_ROWS / 8][2] = {};
    EACH_SCORE(j, e) {
      const int query = first + streamed_row(j, e);
      if (e < 2 && query < extent.queries)
        tile_statistics[j][e % 2] = work.statistics(problem, query);
    }
    Scores weights = {}, d_scores = {};
    T::add_scores(weights, keys, queries);
    T::add_scores(d_scores, values, d_tile);
    EACH_SCORE(j, e) {
      const Statistics query = tile_statistics[j][e % 2];
      const float weight = ptx::exp2(fmaf(weights[j][e], T::SCALE_LOG2, -query.log_total));
      const float mask = work.mask(first + streamed_row(j, e), work.lane_row(e / 2));
      weights[j][e] = weight * mask;
      d_scores[j][e] = weight * (d_scores[j][e] * mask - query.mean);
    }
    T::add_weighted(value_sums, weights, d_tile);
    T::add_weighted(key_sums, d_scores, queries);
  };
  work.stream(work.queries(problem.inputs), work.context(d_context), extent.keys, visit);
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    work.store(work.keys(out), key_sums, r, T::SCALE);
    work.store(work.values(out), value_sums, r, 1);
  }
}

}  // namespace train_attention

#define ATTENTION_BACKWARD(NAME, PART, HEAD)                                                    \
  KERNEL(NAME, BLOCK_THREADS, const __grid_constant__ List<train_attention::Extent> extents,    \
         train_attention::Problem problem, bf16* d_context, train_attention::Projections out) { \
    train_attention::PART<HEAD>(problem, extents.items[blockIdx.y], d_context, out);            \
  }

ATTENTION_BACKWARD(train_attention_dq_32, query_gradients, 32)
ATTENTION_BACKWARD(train_attention_dq_64, query_gradients, 64)
ATTENTION_BACKWARD(train_attention_dkv_32, key_value_gradients, 32)
ATTENTION_BACKWARD(train_attention_dkv_64, key_value_gradients, 64)
