// Every GPU-only operation the kernels use, as one named wrapper each.
//
// The kernels include no CUDA header and hold no inline PTX, so a CPU version of this file
// (tests/cuda/stand_in/ptx.h, which takes the same include guard) is enough to run them.
// Tiles in shared memory are addressed by 32-bit byte addresses counted from shared_base().
#ifndef RELATA_PTX_CUH
#define RELATA_PTX_CUH

#include "types.cuh"

// Turing (sm_75, the T4) lacks cp.async, bf16, the 16x8x16 product and the paired conversion. The
// wrappers below make up for all but bf16, so it can score and cannot train.
#define RELATA_TURING (__CUDA_ARCH__ < 800)

#define DEVICE __device__ __forceinline__

// Begins a kernel that is launched with exactly THREADS threads a block. The rest are parameters.
#define KERNEL(NAME, THREADS, ...) \
  extern "C" __global__ void __launch_bounds__(THREADS) NAME(__VA_ARGS__)

// The same, with few enough registers for BLOCKS blocks to share a multiprocessor.
#define BOUNDED_KERNEL(NAME, THREADS, BLOCKS, ...) \
  extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) NAME(__VA_ARGS__)

namespace ptx {

// ---- Arithmetic ---------------------------------------------------------------------------------

// Rounds to nearest. A value out of range becomes infinite, which is how an overflow is noticed.
DEVICE f16x2 pack(float low, float high) {
  f16x2 pair;
#if RELATA_TURING
  asm("{ .reg .f16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h}; }"
      : "=r"(pair)
      : "f"(low), "f"(high));
#else
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
#endif
  return pair;
}

// Rounds to nearest.
DEVICE bf16x2 pack_bf16(float low, float high) {
  bf16x2 pair;
  asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
  return pair;
}

DEVICE void unpack(f16x2 pair, float& low, float& high) {
  asm("{ .reg .f16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h; }"
      : "=f"(low), "=f"(high)
      : "r"(pair));
}

DEVICE f16x2 add(f16x2 a, f16x2 b) {
  f16x2 sum;
  asm("add.rn.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
  return sum;
}

DEVICE float exp2(float x) {
  float y;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

DEVICE float rsqrt(float x) {
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

// ---- Threads ------------------------------------------------------------------------------------

DEVICE int thread_index() { return threadIdx.x; }
DEVICE void sync_block() { __syncthreads(); }
DEVICE void sync_warp() { __syncwarp(); }

// The value of the lane whose index differs by the bits of `mask`. All 32 lanes must take part.
template <class T>
DEVICE T shuffle_xor(T value, int mask) {
  return __shfl_xor_sync(~0u, value, mask);
}

// ---- Memory -------------------------------------------------------------------------------------

// The block's one T in static shared memory. It starts with no value.
template <class T>
DEVICE T& block_shared() {
  __shared__ T value;
  return value;
}

// The start of dynamic shared memory.
DEVICE u32 shared_base() {
  extern __shared__ __align__(128) unsigned char dynamic_shared[];
  return static_cast<u32>(__cvta_generic_to_shared(dynamic_shared));
}

DEVICE void store_shared(u32 to, f16x2 pair) {
  asm volatile("st.shared.b32 [%0], %1;" ::"r"(to), "r"(pair) : "memory");
}

DEVICE f16x8 load_shared(u32 from) {
  f16x8 v;
  asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(v.pair[0]), "=r"(v.pair[1]), "=r"(v.pair[2]), "=r"(v.pair[3])
               : "r"(from)
               : "memory");
  return v;
}

#if RELATA_TURING

// The copy goes through registers and is done on return, so there is nothing to wait for. No
// kernel writes what it copies from, and saying so (.nc) lets the compiler batch the loads.
DEVICE void copy_async(u32 to, const void* from, bool valid) {
  f16x8 v = {};
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4]; }"
      : "+r"(v.pair[0]), "+r"(v.pair[1]), "+r"(v.pair[2]), "+r"(v.pair[3])
      : "l"(from), "r"(int{valid}));
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(v.pair[0]), "r"(v.pair[1]),
               "r"(v.pair[2]), "r"(v.pair[3])
               : "memory");
}

DEVICE void copy_commit() {}

template <int PENDING>
DEVICE void copy_wait() {}

#else

// Starts a 16-byte copy to shared memory. If `valid` is false it writes zeros and reads nothing.
DEVICE void copy_async(u32 to, const void* from, bool valid) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
               "r"(valid ? 16 : 0)
               : "memory");
}

DEVICE void copy_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until at most PENDING of this thread's committed groups are unfinished.
template <int PENDING>
DEVICE void copy_wait() {
  asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

#endif

// ---- Warp matrix operations ---------------------------------------------------------------------

// Loads four 8x8 matrices. Lane 8i + r gives the address of row r of matrix i;
// lane 4r + c receives columns 2c and 2c + 1 of row r of matrix i in m[i].
DEVICE void load_matrices(f16x2 (&m)[4], u32 row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
               : "r"(row)
               : "memory");
}

// The same, but lane 4r + c receives rows 2c and 2c + 1 of column r.
DEVICE void load_matrices_transposed(f16x2 (&m)[4], u32 row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
               : "r"(row)
               : "memory");
}

// d[16x8] += a[16x16] * b[8x16]^T. With r = lane / 4 and c = 2 * (lane % 4), a lane holds
//   a: the pairs at (r, c), (r + 8, c), (r, c + 8), (r + 8, c + 8)
//   b: the pairs at (r, c), (r, c + 8)
//   d: (r, c), (r, c + 1), (r + 8, c), (r + 8, c + 1)
template <Format FORMAT = Format::F16>
DEVICE void mma(float (&d)[4], const f16x2 (&a)[4], f16x2 b0, f16x2 b1) {
#if RELATA_TURING
  // Two products of depth 8: a[0], a[1] and b0 hold columns 0 to 7, and the rest 8 to 15.
#pragma unroll
  for (int half = 0; half < 2; ++half)
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(half ? b1 : b0));
#else
#define MMA(TYPE)                                                                \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." TYPE "." TYPE            \
               ".f32 "                                                           \
               "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                  \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (FORMAT == Format::F16)
    MMA("f16");
  else
    MMA("bf16");
#undef MMA
#endif
}

}  // namespace ptx

#endif  // RELATA_PTX_CUH
