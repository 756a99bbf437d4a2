// kernels/ptx.cuh for a CPU. That file says what each operation means.
//
// Shared memory starts as NaNs, and an asynchronous copy lands as late as its wait allows. The
// rounding of tensor cores is not modelled: results are close to a GPU's, not the same bits.
#ifndef RELATA_PTX_CUH
#define RELATA_PTX_CUH

#include <immintrin.h>
#include <math.h>

#include <map>
#include <string>
#include <tuple>

#include "machine.h"

namespace machine {

struct Kernel {
  u32 threads;
  u32 cluster;  // 0 unless it is for Hopper
  // Copies arguments given as cuLaunchKernel takes them, and gives what each thread is to run.
  std::function<std::function<void()>(void**)> bind;
};

inline std::map<std::string, Kernel> kernels;

template <class... Parameters>
bool enrol(const char* name, u32 threads, u32 cluster, void (*entry)(Parameters...)) {
  const auto bind = [entry](void** next) {
    std::tuple<Parameters...> arguments;
    std::apply([&](auto&... each) { (std::memcpy(&each, *next++, sizeof each), ...); }, arguments);
    return [=] { std::apply(entry, arguments); };
  };
  return kernels.emplace(name, Kernel{threads, cluster, bind}).second;
}

template <class T>
T& shared(u32 address, Block* owner = block) {
  require(address >= SHARED_BASE && address - SHARED_BASE + sizeof(T) <= launch.shared_bytes,
          "shared memory: out of range");
  require(address % sizeof(T) == 0, "shared memory: misaligned");
  return reinterpret_cast<T&>(owner->shared_memory[address - SHARED_BASE]);
}

// The operands of warp-wide operations. A lane touches only its own parts, so it may leave those of
// its next operation while later lanes have yet to collect their results.

template <class T>
struct Shuffle {
  static inline T given[32], taken[32];
  static inline int source[32];

  static void run() {
    for (int lane = 0; lane < 32; ++lane) taken[lane] = given[source[lane]];
  }
};

template <bool TRANSPOSED>
struct LoadMatrices {
  static inline u32 addresses[32];
  alignas(16) static inline f16 matrices[4][8][8];

  static void run() {
    for (int lane = 0; lane < 32; ++lane) {
      f16 row[8];
      std::memcpy(row, &shared<f16x8>(addresses[lane]), sizeof row);
      if (TRANSPOSED) {
        for (int i = 0; i < 8; ++i) matrices[lane / 8][i][lane % 8] = row[i];
      } else {
        std::memcpy(matrices[lane / 8][lane % 8], row, sizeof row);
      }
    }
  }

  [[gnu::always_inline]] static void take_part(f16x2 (&m)[4], u32 row) {
    const int self = lane();
    addresses[self] = row;
    converge<run>();
    for (int i = 0; i < 4; ++i) std::memcpy(&m[i], &matrices[i][self / 4][self % 4 * 2], 4);
  }
};

template <Format FORMAT>
struct Mma {
  alignas(16) static inline f16 a[16][16], b[16][8];  // b is [k][n]
  alignas(32) static inline float d[16][8];

  static __m256 widen(const f16* eight) {
    const __m128i bits = _mm_load_si128(reinterpret_cast<const __m128i*>(eight));
    if (FORMAT == Format::F16) return _mm256_cvtph_ps(bits);
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(bits), 16));
  }

  [[gnu::noinline]] static void run() {
    alignas(32) float wide_a[16][16];
    for (int row = 0; row < 16; ++row)
      for (int k : {0, 8}) _mm256_store_ps(&wide_a[row][k], widen(&a[row][k]));
    for (int top : {0, 8}) {
      __m256 sums[8];
      for (int i = 0; i < 8; ++i) sums[i] = _mm256_load_ps(d[top + i]);
      for (int k = 0; k < 16; ++k) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; ++i)
          sums[i] = _mm256_fmadd_ps(_mm256_broadcast_ss(&wide_a[top + i][k]), widen(b[k]), sums[i]);
      }
      for (int i = 0; i < 8; ++i) _mm256_store_ps(d[top + i], sums[i]);
    }
  }
};

inline void nothing() {}
inline void meet_block() { attend(block->meetings[0], launch.threads / 32); }

}  // namespace machine

#define DEVICE inline
#define RELATA_TURING 0
#define __grid_constant__

#define KERNEL(NAME, THREADS, ...) HOPPER_KERNEL(NAME, THREADS, 0, __VA_ARGS__)

#define BOUNDED_KERNEL(NAME, THREADS, BLOCKS, ...) KERNEL(NAME, THREADS, __VA_ARGS__)

#define HOPPER_KERNEL(NAME, THREADS, CLUSTER, ...)                                   \
  static void NAME(__VA_ARGS__);                                                     \
  static const bool NAME##_enrolled = machine::enrol(#NAME, THREADS, CLUSTER, NAME); \
  static void NAME(__VA_ARGS__)

namespace ptx {

inline f16x2 pack(float low, float high) {
  return _mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ps(0, 0, high, low), _MM_FROUND_TO_NEAREST_INT));
}

inline bf16x2 pack_bf16(float low, float high) {
  const auto round = [](float value) {
    u32 bits;
    std::memcpy(&bits, &value, sizeof bits);
    return value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
  };
  return round(low) | round(high) << 16;
}

inline void unpack(f16x2 pair, float& low, float& high) {
  low = _cvtsh_ss(pair & 0xFFFF);
  high = _cvtsh_ss(pair >> 16);
}

inline f16x2 add(f16x2 a, f16x2 b) {
  float a_low, a_high, b_low, b_high;
  unpack(a, a_low, a_high);
  unpack(b, b_low, b_high);
  return pack(a_low + b_low, a_high + b_high);
}

inline float exp2(float x) { return x < -126 ? 0 : exp2f(x); }
inline float rsqrt(float x) { return 1 / sqrtf(x); }

inline int thread_index() { return machine::running->index; }
inline void sync_block() { machine::converge<machine::meet_block, true>(); }
inline void sync_warp() { machine::converge<machine::nothing>(); }

template <class T>
T shuffle_xor(T value, int mask) {
  using Shuffle = machine::Shuffle<T>;
  const int lane = machine::lane();
  Shuffle::given[lane] = value;
  Shuffle::source[lane] = lane ^ mask;
  machine::converge<Shuffle::run>();
  return Shuffle::taken[lane];
}

template <class T>
T& block_shared() {
  static T value;
  static u64 owner;
  if (owner != machine::blocks_started) std::memset(&value, machine::POISON, sizeof value);
  owner = machine::blocks_started;
  return value;
}

inline u32 shared_base() { return machine::SHARED_BASE; }
inline void store_shared(u32 to, f16x2 pair) { machine::shared<f16x2>(to) = pair; }
inline f16x8 load_shared(u32 from) { return machine::shared<f16x8>(from); }

inline void copy_async(u32 to, const void* from, bool valid) {
  machine::require(reinterpret_cast<uintptr_t>(from) % 16 == 0, "cp.async: misaligned");
  f16x8& target = machine::shared<f16x8>(to);
  if (machine::blocking_copies) {
    target = valid ? *static_cast<const f16x8*>(from) : f16x8{};
    return;
  }
  std::memset(&target, machine::POISON, sizeof target);
  machine::Thread& self = *machine::running;
  self.copies.push_back({&target, valid ? from : nullptr, self.open_group});
}

inline void copy_commit() { ++machine::running->open_group; }

template <int PENDING>
void copy_wait() {
  machine::Thread& self = *machine::running;
  auto copy = self.copies.begin();
  for (; copy != self.copies.end() && copy->group < self.open_group - PENDING; ++copy)
    *copy->to = copy->from ? *static_cast<const f16x8*>(copy->from) : f16x8{};
  self.copies.erase(self.copies.begin(), copy);
}

inline void load_matrices(f16x2 (&m)[4], u32 row) {
  machine::LoadMatrices<false>::take_part(m, row);
}

inline void load_matrices_transposed(f16x2 (&m)[4], u32 row) {
  machine::LoadMatrices<true>::take_part(m, row);
}

template <Format FORMAT = Format::F16>
inline void mma(float (&d)[4], const f16x2 (&a)[4], f16x2 b0, f16x2 b1) {
  using Mma = machine::Mma<FORMAT>;
  const u32 lane = machine::lane(), r = lane / 4, c = lane % 4 * 2;
  for (int i = 0; i < 4; ++i) std::memcpy(&Mma::a[r + i % 2 * 8][c + i / 2 * 8], &a[i], 4);
  Mma::b[c][r] = b0, Mma::b[c + 1][r] = b0 >> 16;
  Mma::b[c + 8][r] = b1, Mma::b[c + 9][r] = b1 >> 16;
  for (int i : {0, 1}) std::memcpy(&Mma::d[r + 8 * i][c], &d[2 * i], 8);
  machine::converge<Mma::run>();
  for (int i : {0, 1}) std::memcpy(&d[2 * i], &Mma::d[r + 8 * i][c], 8);
}

}  // namespace ptx

#endif  // RELATA_PTX_CUH
