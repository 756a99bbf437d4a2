// out[m, n] = epilogue(x[m, k] * w[n, k]^T + bias[n]) on any GPU from sm_75 on.
//
// One block computes one output tile. The finished tile passes through shared memory so that it
// leaves in 16-byte pieces.
#include "epilogue.cuh"
#include "pipeline_sm80.cuh"

namespace gemm {

// `out` and `bias` point at the tile's first element.
template <class S, Epilogue EPILOGUE>
DEVICE void store(const typename S::Accumulators& sums, const float* bias, f16* out, int rows,
                  int n) {
  const typename S::OutTile tile{ptx::shared_base()};
  ptx::sync_block();  // the tile takes the stages' place
#pragma unroll
  for (int j = 0; j < 2 * S::ACROSS; ++j) {
    const int chunk = 2 * S::first_across() + j, column = 8 * chunk + lane_index() % 4 * 2;
    const float b0 = bias[column], b1 = bias[column + 1];
#pragma unroll
    for (int i = 0; i < S::DOWN; ++i) {
      const float (&d)[4] = sums[i][j];
      tile.store_d(S::first_down() + i, chunk, activate<EPILOGUE>(d[0] + b0, d[1] + b1),
                   activate<EPILOGUE>(d[2] + b0, d[3] + b1));
    }
  }

  constexpr int STEP = S::THREADS / S::OutTile::CHUNKS, PIECES = S::TOKENS / STEP;
  static_assert(S::TOKENS % STEP == 0);
  const int row = ptx::thread_index() / S::OutTile::CHUNKS,
            chunk = ptx::thread_index() % S::OutTile::CHUNKS;
  out += row * n + chunk * 8;
  const auto piece = [&](int i) { return reinterpret_cast<f16x8*>(out + i * STEP * n); };
  f16x8 residual[PIECES] = {};  // all loaded before any store, so that the loads overlap
  if constexpr (EPILOGUE == Epilogue::Residual) {
#pragma unroll
    for (int i = 0; i < PIECES; ++i)
      if (row + i * STEP < rows) residual[i] = *piece(i);
  }
  ptx::sync_block();
#pragma unroll
  for (int i = 0; i < PIECES; ++i) {
    f16x8 value = ptx::load_shared(tile.address(row + i * STEP, chunk));
    if constexpr (EPILOGUE == Epilogue::Residual) {
#pragma unroll
      for (int p = 0; p < 4; ++p) value.pair[p] = ptx::add(value.pair[p], residual[i].pair[p]);
    }
    if (row + i * STEP < rows) *piece(i) = value;
  }
}

template <class S, Epilogue EPILOGUE>
DEVICE void run(const f16* x, const f16* w, const float* bias, f16* out, int m, int n, int k) {
  const int feature = blockIdx.x * S::FEATURES, token = blockIdx.y * S::TOKENS;
  typename S::Accumulators sums = {};
  multiply<S>(sums, {x + u64(token) * k, k, m - token}, {w + u64(feature) * k, k, S::FEATURES}, k,
              [](const Fragments<S>&) {});
  store<S, EPILOGUE>(sums, bias + feature, out + u64(token) * n + feature, m - token, n);
}

// src/backend/cuda/launch/gemm.rs repeats these. Two large blocks fit a multiprocessor of an A100
// or an H100, so one multiplies while the other runs its epilogue.
using Large = Shape<128, 128, 32, 5>;
using Medium = Shape<64, 64, 64, 4>;
using Small = Shape<32, 32, 128, 6>;

// Turing has 64 KB of shared memory, and its copies block, so more stages would hide no latency.
// Two blocks of 32 KB take turns to copy and to multiply.
using TuringLarge = Shape<128, 128, 32, 2>;
using TuringMedium = Shape<64, 64, 64, 2>;
using TuringSmall = Shape<32, 32, 128, 2>;

}  // namespace gemm

// The grid is (n / FEATURES, m / TOKENS rounded up). FEATURES divides n, and DEPTH divides k.
#define GEMM(NAME, SHAPE, EPILOGUE)                                                           \
  KERNEL(NAME, gemm::SHAPE::THREADS, const f16* x, const f16* w, const float* bias, f16* out, \
         int m, int n, int k) {                                                               \
    gemm::run<gemm::SHAPE, Epilogue::EPILOGUE>(x, w, bias, out, m, n, k);                     \
  }

#define GEMMS(NAME, SHAPE)       \
  GEMM(NAME##_bias, SHAPE, Bias) \
  GEMM(NAME##_gelu, SHAPE, Gelu) \
  GEMM(NAME##_residual, SHAPE, Residual)

// The stand-in driver, which plays any card, takes both.
#if !RELATA_TURING
GEMMS(gemm_large, Large)
GEMMS(gemm_medium, Medium)
GEMMS(gemm_small, Small)
#endif
#if RELATA_TURING || !defined(__CUDA_ARCH__)
GEMMS(turing_large, TuringLarge)
GEMMS(turing_medium, TuringMedium)
GEMMS(turing_small, TuringSmall)
#endif
