// Where a model or a recogniser runs.
#pragma once

#include <relata.h>

namespace relata {

enum class Device : uint32_t {
  automatic = RELATA_DEVICE_AUTO,
  cpu = RELATA_DEVICE_CPU,
  cuda = RELATA_DEVICE_CUDA,
};

/// How to open a model. See RelataOpenOptions; 0 means the default.
struct OpenOptions {
  Device device = Device::automatic;
  uint32_t gpu = 0;
  size_t memory_budget = 0;
  size_t max_calls = 0;
  bool int8 = false;
  bool paper_scores = false;
  bool f32 = false;
};

namespace detail {

inline RelataOpenOptions to_c(const OpenOptions& options) {
  RelataOpenOptions raw;
  relata_open_options_init(&raw, sizeof raw);
  raw.device = static_cast<uint32_t>(options.device);
  raw.gpu = options.gpu;
  raw.memory_budget = options.memory_budget;
  raw.max_calls = options.max_calls;
  raw.int8 = options.int8;
  raw.paper_scores = options.paper_scores;
  raw.f32 = options.f32;
  return raw;
}

}  // namespace detail
}  // namespace relata
