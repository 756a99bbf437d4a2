// The leaves of each tree: its bag's heaviest sentences, in the bag's order. A warp to each bag.
#include "bag.cuh"
#include "warp.cuh"

namespace leaves {

// Above any weight, which is a sum of cosines.
constexpr double HEAVIEST = 1e300;

struct Rank {
  double weight;
  int sentence;

  // Of equal weights, the earlier sentence comes first.
  DEVICE bool before(Rank other) const {
    return weight > other.weight || (weight == other.weight && sentence < other.sentence);
  }
};

// A NaN counts as 0, which keeps the order total, so that every search finds a sentence.
DEVICE Rank rank_of(const double* weights, int sentence) {
  const double weight = weights[sentence];
  return {weight == weight ? weight : 0, sentence};
}

// The rank that comes next after `previous`. A whole warp calls it.
DEVICE Rank next_after(Rank previous, const double* weights, int count) {
  Rank best{-HEAVIEST, count};
#pragma unroll 8
  for (int sentence = lane_index(); sentence < count; sentence += 32) {
    const Rank rank = rank_of(weights, sentence);
    if (previous.before(rank) && rank.before(best)) best = rank;
  }
  for (int mask = 16; mask > 0; mask /= 2) {
    const Rank other{ptx::shuffle_xor(best.weight, mask), ptx::shuffle_xor(best.sentence, mask)};
    if (other.before(best)) best = other;
  }
  return best;
}

}  // namespace leaves

// `live` has a row of `max_leaves` nodes for each tree.
KERNEL(choose_leaves, BLOCK_THREADS, const Bag* bags, const double* weights, Node* live, int trees,
       int max_leaves) {
  const int tree = warp_index_in_grid();
  if (tree >= trees) return;
  const Bag bag = bags[tree];
  live += u64(tree) * max_leaves;
  leaves::Rank rank{leaves::HEAVIEST, -1};
  for (int chosen = 0; chosen < max_leaves && chosen < bag.count; ++chosen) {
    rank = leaves::next_after(rank, weights + bag.first, bag.count);
    if (lane_index() != 0) continue;
    int place = chosen;
    for (; place > 0 && live[place - 1].number > rank.sentence; --place)
      live[place] = live[place - 1];
    live[place] = {bag.first + rank.sentence, rank.sentence, 1};
  }
}
