// A libcuda with one GPU, which runs relata's kernels on the CPU. This is what its parts share.
//
// It is compiled against NVIDIA's cuda.h, so its signatures and codes are the real ones, and it
// keeps the real rules: a current context, the opt-in for shared memory, the limits of a grid.
// Queued work happens only when it is waited for. Tests inject faults through stand_in_variable().
#pragma once

#include <cuda.h>

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "machine.h"

struct CUctx_st {};

struct CUstream_st {
  std::deque<std::function<void()>> queue;
};

inline std::map<std::string, long> variables = {
    // What tests can set.
    {"init_status", CUDA_SUCCESS},
    {"module_status", CUDA_SUCCESS},
    {"graph_status", CUDA_SUCCESS},
    {"driver_version", CUDA_VERSION},
    {"capability", 90},
    {"multiprocessors", 16},  // few, so that small batches reach the large tiles
    {"l2_bytes", 50L << 20},
    {"memory_pools", 1},
    {"memory_limit", 2L << 30},
    {"skipped_kernel", -1},  // by its place in alphabetical order
    {"launches_before_fault", -1},
    {"dry_run", 0},  // kernels are counted and not run, so that a run may be of any size
    // The counts that they can read. Each kernel also has "NAME.launches", "NAME.threads" and
    // "NAME.shared_bytes".
    {"memory_used", 0},
    {"refused_allocations", 0},
    {"live_objects", 0},
    {"launches", 0},
    {"graph_launches", 0},
    {"tensor_maps", 0},
    {"uploads", 0},
    {"downloads", 0},
    {"stream_waits", 0},
};

inline std::mutex driver_lock;
inline bool initialised;
inline CUctx_st primary;
inline int primary_users;
inline CUresult sticky_error = CUDA_SUCCESS;
inline thread_local CUcontext current;

inline std::string card_name = "Emulated GPU";

// The most shared memory that a block can opt in to.
inline size_t shared_bytes_limit() {
  const std::map<long, size_t> kilobytes = {{75, 64}, {80, 163}, {87, 163}, {90, 227}, {100, 227}};
  const auto listed = kilobytes.find(variables.at("capability"));
  return 1024 * (listed == kilobytes.end() ? 99 : listed->second);
}

inline bool is_hopper() { return variables.at("capability") == 90; }

// Whether the bytes lie within one allocation on the GPU.
bool is_allocated(CUdeviceptr address, size_t bytes);

template <class T>
CUresult create(T** handle) {
  *handle = new T;
  ++variables.at("live_objects");
  return CUDA_SUCCESS;
}

template <class T>
CUresult destroy(T* handle) {
  delete handle;
  --variables.at("live_objects");
  return CUDA_SUCCESS;
}

#define NEEDS_DRIVER                       \
  const std::lock_guard lock{driver_lock}; \
  if (!initialised) return CUDA_ERROR_NOT_INITIALIZED

#define NEEDS_DEVICE(device) \
  NEEDS_DRIVER;              \
  if (device != 0) return CUDA_ERROR_INVALID_DEVICE

#define NEEDS_CONTEXT                                                               \
  NEEDS_DRIVER;                                                                     \
  if (current != &primary || primary_users == 0) return CUDA_ERROR_INVALID_CONTEXT; \
  if (sticky_error != CUDA_SUCCESS) return sticky_error
