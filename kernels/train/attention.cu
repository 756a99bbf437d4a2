// context = dropout(softmax(q k^T / sqrt(head size))) v, with an online softmax.
#include "attention.cuh"

namespace train_attention {

template <int HEAD>
DEVICE void forward(const Problem& problem, Extent extent) {
  using T = Block<HEAD>;
  constexpr float MASKED = -1e30f;
  const T work(problem, extent);
  if (work.block_row >= extent.queries) return;
  typename T::Fragments queries;
  work.load(queries, work.queries(problem.inputs));

  typename T::Sums sums = {};
  float maximum[2] = {MASKED, MASKED}, total[2] = {};  // total is this lane's share
  const auto attend = [&](auto keys, auto values, int first) {
    Scores scores = {};
    T::add_scores(scores, queries, keys);
    float highest[2] = {maximum[0], maximum[1]};
    EACH_SCORE(j, e) {
      float& score = scores[j][e];
      score = first + streamed_row(j, e) < extent.keys ? score * T::SCALE_LOG2 : MASKED;
      highest[e / 2] = fmaxf(highest[e / 2], score);
    }
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      const float new_maximum = row_max(highest[r]), rescale = ptx::exp2(maximum[r] - new_maximum);
      maximum[r] = new_maximum;
      total[r] *= rescale;
#pragma unroll
      for (int d = 0; d < HEAD / 8; ++d) sums[d][2 * r] *= rescale, sums[d][2 * r + 1] *= rescale;
    }
    EACH_SCORE(j, e) {
      const float weight = ptx::exp2(scores[j][e] - maximum[e / 2]);
      total[e / 2] += weight;
      scores[j][e] = weight * work.mask(work.lane_row(e / 2), first + streamed_row(j, e));
    }
    T::add_weighted(sums, scores, values);
  };
  work.stream(work.keys(problem.inputs), work.values(problem.inputs), extent.queries, attend);

#pragma unroll
  for (int r = 0; r < 2; ++r) {
    const float denominator = row_sum(total[r]);
    work.store(work.context(problem.context), sums, r, 1 / denominator);
    if (work.lane_row(r) < extent.queries && lane_index() % 4 == 0)
      work.statistics(problem, work.lane_row(r)).log_total = maximum[r] + log2f(denominator);
  }
}

}  // namespace train_attention

#define ATTENTION(NAME, HEAD)                                                                \
  KERNEL(NAME, BLOCK_THREADS, const __grid_constant__ List<train_attention::Extent> extents, \
         train_attention::Problem problem) {                                                 \
    train_attention::forward<HEAD>(problem, extents.items[blockIdx.y]);                      \
  }

ATTENTION(train_attention_32, 32)
ATTENTION(train_attention_64, 64)
