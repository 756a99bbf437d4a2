// Each sentence's weight within its whole bag, a block to each bag.
#include "bag.cuh"
#include "weights.cuh"

KERNEL(sentence_weights, BLOCK_THREADS, const Bag* bags, const float* vectors, double* scales,
       double* weights, int width) {
  const Bag bag = bags[blockIdx.x];
  const auto vector_of = [=](int i) { return vectors + u64(bag.first + i) * width; };
  weigh(vector_of, bag.count, width, scales + bag.first, weights + bag.first);
}
