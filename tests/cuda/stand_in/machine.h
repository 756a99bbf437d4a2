// Runs one block of a kernel on the CPU, with a fiber for each thread.
//
// A warp's lanes take turns. Each runs up to its next warp-wide operation, leaves its operands and
// passes on; the last carries the operation out for all 32. A warp runs as far ahead as barriers
// allow, and warps are taken in a shuffled order, so a missing barrier tends to show.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "types.cuh"

#if !defined(__x86_64__) || !defined(__AVX2__)
#error "The stand-in driver needs x86-64 with AVX2."
#endif

struct Dimensions {
  u32 x, y;
};

inline Dimensions blockIdx, gridDim;

namespace machine {

// For what a GPU would not report: it would hang, or quietly give a wrong answer.
inline void require(bool condition, const char* complaint) {
  if (condition) return;
  std::fprintf(stderr, "stand-in libcuda: %s\n", complaint);
  std::abort();
}

struct Context {
  void *stack, *frame, *next_instruction;
};

// Declaring every register lost makes the compiler save just the live ones, and gives each call
// site its own well-predicted jump. swapcontext() would make a system call.
[[gnu::always_inline]] inline void switch_context(Context* from, Context* to) {
  asm volatile(
      "lea 1f(%%rip), %%rax; mov %%rsp, (%0); mov %%rbp, 8(%0); mov %%rax, 16(%0);"
      "mov (%1), %%rsp; mov 8(%1), %%rbp; jmp *16(%1); 1:"
      : "+D"(from), "+S"(to)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}

// A cp.async that has not landed. `from` is null if it writes zeros.
struct Copy {
  f16x8* to;
  const void* from;
  int group;
};

struct Thread {
  Context context;
  int index;
  int open_group;
  std::vector<Copy> copies;
};

using Operation = void (*)();

constexpr int MAX_THREADS = 256;
constexpr size_t MAX_SHARED_BYTES = 99 * 1024;  // as on sm_86, which has the least
constexpr int POISON = 0xFF;                    // a NaN in every float type, and -1 as an index

inline Thread threads[MAX_THREADS];
inline Thread* running;
inline Context scheduler;
inline Operation awaited;  // what the running warp's earlier lanes have reached
inline std::function<void()> kernel;

alignas(16) inline char shared_memory[MAX_SHARED_BYTES];
inline size_t shared_bytes;
inline u64 blocks_started;

inline int lane() { return running->index % 32; }

// Two operations that the scheduler carries out, so they need only be told apart.
inline int warps_at_barrier, warps_finished;
inline void reach_barrier() { ++warps_at_barrier; }
inline void finish() { ++warps_finished; }

// Returns once all lanes of the warp have come here and OPERATION has been done, once.
template <Operation OPERATION>
[[gnu::always_inline]] inline void converge() {
  Thread* const self = running;
  if (lane() == 0) awaited = OPERATION;
  require(awaited == OPERATION, "the lanes of a warp reached different operations");
  Context* next = &scheduler;
  if (lane() < 31) {
    next = &(++running)->context;
  } else {
    OPERATION();
    running -= 31;
    if (OPERATION != reach_barrier && OPERATION != finish) next = &running->context;
  }
  switch_context(&self->context, next);
}

inline void thread_main() {
  kernel();
  require(running->copies.empty(), "a thread ended with a copy in flight");
  converge<finish>();
}

inline void run_block(int thread_count) {
  // The odd size spreads the stacks' tops over the cache.
  constexpr size_t STACK_BYTES = 32 * 1024 + 576;
  alignas(64) static char stacks[MAX_THREADS][STACK_BYTES];
  static std::minstd_rand random;

  ++blocks_started;
  std::memset(shared_memory, POISON, shared_bytes);
  for (int i = 0; i < thread_count; ++i) {
    char* const below_return_address = stacks[i] + STACK_BYTES - sizeof(void*);
    threads[i].context = {below_return_address, nullptr, reinterpret_cast<void*>(thread_main)};
    threads[i].index = i;
    threads[i].open_group = 0;
  }
  std::vector<int> leaders;
  for (int i = 0; i < thread_count; i += 32) leaders.push_back(i);
  do {
    warps_at_barrier = warps_finished = 0;
    std::shuffle(leaders.begin(), leaders.end(), random);
    for (int leader : leaders) {
      running = &threads[leader];
      switch_context(&scheduler, &running->context);
    }
    require(warps_at_barrier == 0 || warps_finished == 0, "a warp ended while others waited");
  } while (warps_at_barrier > 0);
}

}  // namespace machine
