// The cosine matrix: products of unit vectors. A zero vector's cosines are 0.
#include "length.cuh"
#include "product_f32.cuh"

// In place, a warp to each vector.
KERNEL(scale_to_unit, BLOCK_THREADS, float* vectors, int count, int width) {
  if (warp_index_in_grid() >= count) return;
  float* vector = vectors + u64(warp_index_in_grid()) * width;
  const double scale = inverse_length(vector, width);
  for (int column = lane_index(); column < width; column += 32)
    vector[column] = float(vector[column] * scale);
}

KERNEL(cosines, product_f32::THREADS, const float* some_units, const float* all_units, float* out,
       int m, int n, int k) {
  product_f32::run(some_units, all_units, out, m, n, k, [](float cosine, int) {
    return cosine > 1 ? 1.0f : cosine < -1 ? -1.0f : cosine;  // fminf would drop a NaN
  });
}
