// Equation 3: a node's weight is the sum of its cosines with all nodes, itself included.
//
// That sum is unit(v) . (sum of units), so the cosine matrix is never needed. It is taken in f64,
// as on the CPU, so that the devices agree on all but the nearest ties.
#pragma once
#include "length.cuh"

// A whole block of WARPS warps calls it, and may then read `weights`. `vector_of(i)` points at node
// i's vector. `scales` is scratch for `count` numbers.
template <int WARPS, class VectorOf>
DEVICE void weigh(VectorOf vector_of, int count, int width, double* scales, double* weights) {
  auto& total = ptx::block_shared<double[MAX_HIDDEN]>();
  for (int i = warp_index(); i < count; i += WARPS) {
    const double scale = inverse_length(vector_of(i), width);
    if (lane_index() == 0) scales[i] = scale;
  }
  ptx::sync_block();
  for (int column = ptx::thread_index(); column < width; column += 32 * WARPS) {
    double sum = 0;
#pragma unroll 8
    for (int i = 0; i < count; ++i) sum += vector_of(i)[column] * scales[i];
    total[column] = sum;
  }
  ptx::sync_block();
  for (int i = warp_index(); i < count; i += WARPS) {
    double weight = 0;
#pragma unroll 8
    for (int column = lane_index(); column < width; column += 32)
      weight += vector_of(i)[column] * scales[i] * total[column];
    weight = warp_sum(weight);
    if (lane_index() == 0) weights[i] = weight;
  }
  ptx::sync_block();
}
