// One level of every growing Huffman tree (equations 4 to 6): pair_lightest, then make_parents.
// src/heads/hfmre/tree.rs states the rules.
#include "bag.cuh"
#include "product_f32.cuh"
#include "weights.cuh"

namespace fuse {

struct Level {
  double scales[MAX_LEAVES], weights[MAX_LEAVES];
  int heavy_row, light_row;
};

// The place of the lightest live node other than `taken`. Of equal weights, the node with more
// leaves is the lighter, and then the earlier. NaN weights still give a valid place.
DEVICE int lightest(const Node* live, const double* weights, int count, int taken) {
  int best = taken == 0 ? 1 : 0;
  for (int i = best + 1; i < count; ++i) {
    // The last two nodes always weigh the same, whatever rounding says.
    const bool tied = count == 2 || weights[i] == weights[best];
    const bool lighter = tied ? live[i].leaves > live[best].leaves : weights[i] < weights[best];
    if (i != taken && lighter) best = i;
  }
  return best;
}

}  // namespace fuse

// A block to each growing tree. It records the tree's next merge, lays [heavy, alpha * light] in
// the tree's row of `children`, and lists the parent, which will be row `first_parent` + tree, as
// live.
BOUNDED_KERNEL(pair_lightest, BLOCK_THREADS, 4, const Bag* bags, const float* vectors, Node* live,
               Merge* merges, float* children, int level, int first_parent, int max_leaves,
               int width, float alpha) {
  fuse::Level& shared = ptx::block_shared<fuse::Level>();
  const int tree = blockIdx.x, sentences = bags[tree].count;
  const int count = (sentences < max_leaves ? sentences : max_leaves) - level;
  live += u64(tree) * max_leaves;
  const auto vector_of = [=](int i) { return vectors + u64(live[i].row) * width; };
  weigh<BLOCK_WARPS>(vector_of, count, width, shared.scales, shared.weights);

  if (ptx::thread_index() == 0) {
    const int light_place = fuse::lightest(live, shared.weights, count, -1);
    const int heavy_place = fuse::lightest(live, shared.weights, count, light_place);
    const Node light = live[light_place], heavy = live[heavy_place];
    merges[tree] = {heavy.number, light.number};
    shared.heavy_row = heavy.row;
    shared.light_row = light.row;
    live[heavy_place] = {first_parent + tree, sentences + level, heavy.leaves + light.leaves};
    for (int place = light_place; place + 1 < count; ++place) live[place] = live[place + 1];
  }
  ptx::sync_block();

  children += u64(tree) * 2 * width;
  for (int column = ptx::thread_index(); column < width; column += BLOCK_THREADS) {
    children[column] = vectors[u64(shared.heavy_row) * width + column];
    children[width + column] = alpha * vectors[u64(shared.light_row) * width + column];
  }
}

// Equation 5. The bias is outside the tanh.
KERNEL(make_parents, product_f32::THREADS, const float* children, const float* weight,
       const float* bias, float* parents, int m, int n, int k) {
  product_f32::run(children, weight, parents, m, n, k, [=](float sum, int column) {
    return tanhf(product_f32::nan_if_infinite(sum)) + bias[column];
  });
}
