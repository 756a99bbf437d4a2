// Runs a kernel on the CPU, a cluster of blocks at a time, with a fiber for each thread.
//
// A warp's lanes take turns. Each runs up to its next warp-wide operation, leaves its operands and
// passes on; the last carries the operation out for all 32. A warp runs as far ahead as barriers
// allow, and warps are taken in a shuffled order, so a missing barrier tends to show.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "fiber.h"
#include "types.cuh"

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

// A cp.async that has not landed. `from` is null if it writes zeros.
struct Copy {
  f16x8* to;
  const void* from;
  int group;
};

// Asynchronous operations in committed groups. They happen as late as their wait allows.
class Deferred {
 public:
  void start(std::function<void()> operation) { started_.push_back({operation, open_group_}); }
  void commit() { ++open_group_; }
  bool idle() const { return started_.empty(); }

  void wait(long pending) {
    auto next = started_.begin();
    for (; next != started_.end() && next->second < open_group_ - pending; ++next) next->first();
    started_.erase(started_.begin(), next);
  }

 private:
  std::vector<std::pair<std::function<void()>, long>> started_;
  long open_group_ = 0;
};

struct Thread {
  Context context;
  int index;
  int open_group;
  std::vector<Copy> copies;
  Deferred tensor_stores;
};

constexpr int MAX_THREADS = 1024, MAX_CLUSTER = 2;  // MAX_THREADS in a whole cluster
constexpr size_t MAX_SHARED_BYTES = 227 * 1024;
constexpr u32 SHARED_BASE = 128;  // as aligned as the kernels ask for, and no more
constexpr int POISON = 0xFF;      // a NaN in every float type, and -1 as an index

// A barrier that warps meet at.
struct Meeting {
  int arrived, round;
};

struct Block {
  alignas(16) char shared_memory[MAX_SHARED_BYTES];
  Meeting meetings[16];
};

struct Warp {
  int rank;  // of its block, in the cluster
  bool finished;
  // It sleeps for as long as `*watched` equals `seen`.
  const int* watched;
  int seen;
  Deferred products;

  bool can_run() const { return !finished && (!watched || *watched != seen); }
};

struct Launch {
  Dimensions grid;
  u32 threads, cluster, shared_bytes;
};

using Operation = void (*)();

inline Launch launch;
inline std::function<void()> kernel;
inline Thread threads[MAX_THREADS];
inline Warp warps[MAX_THREADS / 32];
inline Block blocks[MAX_CLUSTER];
inline Meeting cluster_meeting;
inline std::deque<std::function<void()>> tensor_loads;  // they land only when all warps sleep
inline u64 blocks_started;
inline bool blocking_copies;  // as on Turing, where a copy to shared memory lands at once

inline Thread* running;
inline Warp* warp;
inline Block* block;
inline Context scheduler;
inline Operation awaited;  // what the running warp's earlier lanes have reached

inline int lane() { return running->index % 32; }

// Returns once all lanes of the warp have come here and OPERATION has been done, once. If it may
// have put the warp to sleep, the scheduler decides who goes on.
template <Operation OPERATION, bool MAY_SLEEP = false>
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
    if (!MAY_SLEEP) next = &running->context;
  }
  switch_context(&self->context, next);
}

inline void sleep_while(const int& value, int seen) { warp->watched = &value, warp->seen = seen; }

// The running warp sleeps until `count` warps have come.
inline void attend(Meeting& meeting, int count) {
  sleep_while(meeting.round, meeting.round);
  if (++meeting.arrived == count) meeting = {0, meeting.round + 1};
}

inline void finish() {
  require(warp->products.idle(), "a warp ended with a product in flight");
  warp->finished = true;
}

inline void thread_main() {
  kernel();
  require(running->copies.empty() && running->tensor_stores.idle(),
          "a thread ended with a copy in flight");
  converge<finish, true>();
}

// Whether any thread of a block has yet to end.
inline bool is_alive(int rank) {
  const Warp* first = warps + rank * launch.threads / 32;
  return std::any_of(first, first + launch.threads / 32, [](auto& one) { return !one.finished; });
}

inline void start_cluster() {
  // The odd size spreads the stacks' tops over the cache.
  constexpr size_t STACK_BYTES = 32 * 1024 + 576;
  alignas(64) static char stacks[MAX_THREADS][STACK_BYTES];

  ++blocks_started;
  for (u32 rank = 0; rank < launch.cluster; ++rank)
    std::memset(blocks[rank].shared_memory, POISON, launch.shared_bytes);
  for (u32 i = 0; i < launch.cluster * launch.threads; ++i) {
    char* const below_return_address = stacks[i] + STACK_BYTES - sizeof(void*);
    threads[i].context = {below_return_address, nullptr, reinterpret_cast<void*>(thread_main)};
    threads[i].index = i % launch.threads;
    threads[i].open_group = 0;
    if (i % 32 == 0) warps[i / 32] = {int(i / launch.threads), false, nullptr, 0, {}};
  }
}

inline void run_cluster(u32 first_block) {
  static std::minstd_rand random;
  start_cluster();
  std::vector<int> order(launch.cluster * launch.threads / 32);
  std::iota(order.begin(), order.end(), 0);
  for (size_t unfinished = order.size(); unfinished > 0;) {
    std::shuffle(order.begin(), order.end(), random);
    bool any_ran = false;
    for (int number : order) {
      for (warp = &warps[number]; warp->can_run(); unfinished -= warp->finished) {
        running = &threads[32 * number], block = &blocks[warp->rank];
        blockIdx.x = first_block + warp->rank;
        any_ran = true;
        switch_context(&scheduler, &running->context);
      }
    }
    if (any_ran) continue;
    require(!tensor_loads.empty(), "every warp waits for another, or for one that has ended");
    tensor_loads.front()();
    tensor_loads.pop_front();
  }
  require(tensor_loads.empty(), "a block ended with a tensor load in flight");
}

inline void run_grid(const std::function<void()>& bound, Launch shape) {
  kernel = bound, launch = shape, gridDim = shape.grid;
  // Backwards, since nothing may rely on the order of blocks.
  for (blockIdx.y = gridDim.y; blockIdx.y-- > 0;)
    for (u32 x = gridDim.x; x > 0; x -= shape.cluster) run_cluster(x - shape.cluster);
}

}  // namespace machine
