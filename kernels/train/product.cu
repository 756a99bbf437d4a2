// Training's matrix products, out[m, n] = x[m, k] * w[n, k]^T, in bf16 with f32 sums.
//
// A layer needs three: forward; to its input's gradient, where w is stored transposed; and to its
// weight's, where both are. Whatever follows a product is done before its tile leaves the block.
#include "../epilogue.cuh"
#include "../pipeline_sm80.cuh"
#include "dropout.cuh"

namespace product {

// What happens to each sum, in this order. A null pointer skips its step. The matrices are m by n.
struct Epilogue {
  const f32x4* bias;
  Dropout dropout;
  const bf16x4* gelu_input;  // it is multiplied by GELU's derivative there
  const f32x4* addend;       // may be `out_f32`
  f32x4* out_f32;
  bf16x4* out_bf16;
  bf16x4* activated;  // gets its GELU
  // Gets the sum of each row of x, which is the bias's gradient: added to it if there is an addend.
  // Only where both are transposed.
  float* row_sums;
};

// Phi(x) + x phi(x).
DEVICE float gelu_derivative(float x) {
  const float tail = normal_tail(fabsf(x));
  return fmaf(0.398942280f * x, ptx::exp2(-0.721347520f * x * x), x < 0 ? tail : 1 - tail);
}

// The address of a sum in shared memory. The longer rows spread a warp's stores over the banks.
template <class S>
DEVICE u32 sum_address(int row, int column) {
  constexpr int PITCH = S::FEATURES + 8;
  static_assert(S::TOKENS * PITCH * 4 <= S::STAGES * S::STAGE_BYTES);
  return ptx::shared_base() + (row * PITCH + column) * 4;
}

template <class S>
DEVICE void stage_sums(const typename S::Accumulators& sums) {
  const u32 first = sum_address<S>(16 * S::first_down() + lane_index() / 4,
                                   16 * S::first_across() + lane_index() % 4 * 2);
  ptx::sync_block();  // the sums take the stages' place
#pragma unroll
  for (int i = 0; i < S::DOWN; ++i) {
#pragma unroll
    for (int j = 0; j < 2 * S::ACROSS; ++j) {
      EACH_OF_FOUR(e) {
        const u32 offset = sum_address<S>(16 * i + e / 2 * 8, 8 * j + e % 2) - ptx::shared_base();
        ptx::store_shared(first + offset, same_bits<u32>(sums[i][j][e]));
      }
    }
  }
  ptx::sync_block();
}

// Takes the tile at (top, left) from shared memory through `epilogue`, in whole rows.
template <class S>
DEVICE void store(const Epilogue& epilogue, int top, int left, int m, int n) {
  constexpr int QUADS = S::FEATURES / 4, STEP = S::THREADS / QUADS, TOGETHER = 8;
  static_assert(S::TOKENS % (STEP * TOGETHER) == 0);
  // Only the forward product has a bias, dropout and GELU, and only the next has GELU's derivative.
  constexpr bool FORWARD = !S::W_TRANSPOSED, TO_INPUT = S::W_TRANSPOSED && !S::X_TRANSPOSED;
  const int quad = ptx::thread_index() % QUADS, rows = m - top < S::TOKENS ? m - top : S::TOKENS;
  const auto place = [&](int row) { return u64(top + row) * (n / 4) + left / 4 + quad; };
  f32x4 bias = {};
  if (FORWARD && epilogue.bias) bias = epilogue.bias[left / 4 + quad];
#pragma unroll 1
  for (int first = ptx::thread_index() / QUADS; first < rows; first += STEP * TOGETHER) {
    f32x4 addends[TOGETHER] = {};  // all loaded before any store, so that the loads overlap
    bf16x4 inputs[TOGETHER] = {};
#pragma unroll
    for (int r = 0; r < TOGETHER; ++r) {
      const int row = first + r * STEP;
      if (row < rows && epilogue.addend) addends[r] = epilogue.addend[place(row)];
      if (row < rows && TO_INPUT && epilogue.gelu_input)
        inputs[r] = epilogue.gelu_input[place(row)];
    }
#pragma unroll
    for (int r = 0; r < TOGETHER; ++r) {
      const int row = first + r * STEP;
      if (row >= rows) continue;
      f32x4 y = load_floats(sum_address<S>(row, 4 * quad));
      if (FORWARD) {
        add_scaled(y, bias);
        y = epilogue.dropout.apply(y, place(row));
      }
      if (TO_INPUT && epilogue.gelu_input) {
        const f32x4 input = to_f32(inputs[r]);
        EACH_OF_FOUR(i) y.value[i] *= gelu_derivative(input.value[i]);
      }
      add_scaled(y, addends[r]);
      if (epilogue.out_f32) epilogue.out_f32[place(row)] = y;
      if (epilogue.out_bf16) epilogue.out_bf16[place(row)] = to_bf16(y);
      if (FORWARD && epilogue.activated) {
        EACH_OF_FOUR(i) y.value[i] = gelu(y.value[i]);
        epilogue.activated[place(row)] = to_bf16(y);
      }
    }
  }
}

// The part of `whole` for a tile that begins at `first` along m or n.
template <bool TRANSPOSED>
DEVICE gemm::Operand from(gemm::Operand whole, int first) {
  if (TRANSPOSED) return {whole.data + first, whole.stride, whole.rows};
  return {whole.data + u64(first) * whole.stride, whole.stride, whole.rows - first};
}

template <class S>
DEVICE void run(gemm::Operand x, gemm::Operand w, const Epilogue& epilogue, int m, int n, int k) {
  // Split-k, for a weight's gradient: each slice takes the next k rows of both operands, and
  // writes the next m rows of the outputs.
  const int tiles_down = (m + S::TOKENS - 1) / S::TOKENS;
  const int slice = S::X_TRANSPOSED ? blockIdx.y / tiles_down : 0;
  const int left = blockIdx.x * S::FEATURES, top = (blockIdx.y - slice * tiles_down) * S::TOKENS;
  if constexpr (S::X_TRANSPOSED) {
    x = from<false>(x, slice * k), w = from<false>(w, slice * k);
    if (x.rows < k) k = x.rows;
  }
  typename S::Accumulators sums = {};
  // A row's sum is its product with ones, and x is already in registers.
  const bool sums_rows =
      S::X_TRANSPOSED && epilogue.row_sums && left == 0 && S::first_across() == 0;
  float row_sums[S::DOWN][4] = {};
  const auto sum_rows = [&](const gemm::Fragments<S>& fragments) {
    constexpr bf16x2 ONES = 0x3F803F80;
    if (sums_rows) {
#pragma unroll
      for (int i = 0; i < S::DOWN; ++i)
        ptx::mma<Format::Bf16>(row_sums[i], fragments.x[i], ONES, ONES);
    }
  };
  gemm::multiply<S>(sums, from<S::X_TRANSPOSED>(x, top), from<S::W_TRANSPOSED>(w, left), k,
                    sum_rows);
  if (sums_rows && lane_index() % 4 == 0) {
#pragma unroll
    for (int i = 0; i < 2 * S::DOWN; ++i) {
      const int row = top + 16 * S::first_down() + 8 * i + lane_index() / 4;
      if (row >= m) continue;
      float& sum = epilogue.row_sums[slice * m + row];
      sum = (epilogue.addend ? sum : 0) + row_sums[i / 2][i % 2 * 2];
    }
  }
  stage_sums<S>(sums);
  store<S>(epilogue, slice * m + top, left, slice * m + m, n);
}

// src/backend/cuda/train/launch/product.rs repeats these.
template <gemm::Transposed TRANSPOSED>
using Large = gemm::Shape<128, 128, 32, 5, Format::Bf16, TRANSPOSED>;
template <gemm::Transposed TRANSPOSED>
using Medium = gemm::Shape<64, 64, 64, 4, Format::Bf16, TRANSPOSED>;

}  // namespace product

// The grid is (n / FEATURES, slices * (m / TOKENS rounded up)). Any number of rows will do, but the
// tile must divide n, and the stride of an operand that is transposed. With several slices, DEPTH
// divides k, and the last slice has at least one row.
#define PRODUCT(NAME, SHAPE, TRANSPOSED)                                                           \
  KERNEL(NAME, BLOCK_THREADS, gemm::Operand x, gemm::Operand w, product::Epilogue epilogue, int m, \
         int n, int k) {                                                                           \
    product::run<product::SHAPE<gemm::Transposed::TRANSPOSED>>(x, w, epilogue, m, n, k);           \
  }

PRODUCT(train_large_forward, Large, Neither)
PRODUCT(train_large_to_input, Large, W)
PRODUCT(train_large_to_weight, Large, Both)
PRODUCT(train_medium_forward, Medium, Neither)
PRODUCT(train_medium_to_input, Medium, W)
PRODUCT(train_medium_to_weight, Medium, Both)
