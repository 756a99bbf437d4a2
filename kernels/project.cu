// A sentence's vector: tanh(project(its pooled states, side by side)).
#include "product_f32.cuh"

KERNEL(project, product_f32::THREADS, const float* pooled, const float* weight, const float* bias,
       float* vectors, int m, int n, int k) {
  product_f32::run(pooled, weight, vectors, m, n, k, [=](float sum, int column) {
    return tanhf(product_f32::nan_if_infinite(sum + bias[column]));
  });
}
