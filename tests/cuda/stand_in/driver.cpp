// The stand-in's driver, its one device, and contexts.
#include "driver.h"

#include <utility>

namespace {

struct Card {
  long capability, multiprocessors, l2_megabytes;
};

const std::map<std::string, Card> CARDS = {
    {"T4", {75, 40, 4}}, {"A100", {80, 108, 40}}, {"L4", {89, 58, 48}}, {"H100", {90, 132, 50}}};

}  // namespace

extern "C" {

// Takes on the figures of a real card.
void stand_in_play(const char* name) {
  const std::lock_guard lock{driver_lock};
  machine::require(CARDS.count(name), "the card is not T4, A100, L4 or H100");
  const Card card = CARDS.at(name);
  card_name = std::string("Emulated ") + name;
  variables.at("capability") = card.capability;
  variables.at("multiprocessors") = card.multiprocessors;
  variables.at("l2_bytes") = card.l2_megabytes << 20;
  variables.at("memory_limit") = 16L << 30;
}

// For a whole process: RELATA_STAND_IN_CARD=T4 plays a card, and RELATA_STAND_IN_SET=name=7 sets a
// variable.
static const bool configured = [] {
  if (const char* card = std::getenv("RELATA_STAND_IN_CARD")) stand_in_play(card);
  if (const char* setting = std::getenv("RELATA_STAND_IN_SET")) {
    const char* sign = std::strchr(setting, '=');
    machine::require(sign, "RELATA_STAND_IN_SET is not name=number");
    variables.at({setting, sign}) = std::atol(sign + 1);
  }
  return true;
}();

// Sets a variable if `value` is given, and returns what it was.
long stand_in_variable(const char* name, const long* value) {
  const std::lock_guard lock{driver_lock};
  long& variable = variables.at(name);
  return value ? std::exchange(variable, *value) : variable;
}

// ---- The driver and its device ------------------------------------------------------------------

CUresult cuInit(unsigned flags) {
  const std::lock_guard lock{driver_lock};
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  initialised = variables.at("init_status") == CUDA_SUCCESS;
  return CUresult(variables.at("init_status"));
}

CUresult cuDriverGetVersion(int* version) {
  *version = stand_in_variable("driver_version", nullptr);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  const bool known = error == CUDA_ERROR_ILLEGAL_ADDRESS;
  *text = known ? "an illegal memory access was encountered" : nullptr;
  return known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
  NEEDS_DRIVER;
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  NEEDS_DEVICE(ordinal);
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  NEEDS_DEVICE(device);
  std::snprintf(name, length, "%s", card_name.c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  NEEDS_DEVICE(device);
  const std::map<CUdevice_attribute, long> known = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, variables.at("capability") / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, variables.at("capability") % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, variables.at("multiprocessors")},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, variables.at("l2_bytes")},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, variables.at("memory_pools")},
  };
  *value = known.at(attribute);
  return CUDA_SUCCESS;
}

// ---- Contexts -----------------------------------------------------------------------------------

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  NEEDS_DEVICE(device);
  *flags = 0, *active = primary_users > 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  NEEDS_DEVICE(device);
  ++primary_users, ++variables.at("live_objects");
  *context = &primary;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  NEEDS_DEVICE(device);
  machine::require(primary_users > 0, "released a context that was not retained");
  --primary_users, --variables.at("live_objects");
  return CUDA_SUCCESS;
}

// For a test's own context. CUDA 13's cuda.h declares only a later version.
CUresult cuCtxCreate_v2(CUcontext* context, unsigned, CUdevice device) {
  NEEDS_DEVICE(device);
  static std::deque<CUctx_st> contexts;
  *context = current = &contexts.emplace_back();
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  NEEDS_DRIVER;
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  NEEDS_DRIVER;
  *context = current;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  NEEDS_DRIVER;
  if (!current) return CUDA_ERROR_INVALID_CONTEXT;
  if (current == &primary && primary_users == 0) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  thread_local CUstreamCaptureMode own = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::swap(*mode, own);
  return CUDA_SUCCESS;
}

}  // extern "C"
