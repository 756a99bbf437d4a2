// A libcuda with one GPU, which runs relata's kernels on the CPU.
//
// It is compiled against NVIDIA's cuda.h, so its signatures and codes are the real ones, and it
// keeps the real rules: a current context, the opt-in for shared memory, the limits of a grid.
// Queued work happens only when it is waited for. Tests inject faults through stand_in_variable().
#include <cuda.h>

#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "allocation.h"
#include "ptx.h"
// After ptx.h, which takes the place of the kernels' own header.
#include "module.cu"

struct CUctx_st {};
struct CUmemPoolHandle_st {};

struct CUfunc_st {
  std::string name;
  size_t shared_limit = 48 * 1024;
};

struct CUmod_st {
  std::map<std::string, CUfunc_st> functions;
};

struct CUstream_st {
  std::deque<std::function<void()>> queue;
};

namespace {

// What tests can set, and the counts that they can read.
std::map<std::string, long> variables = {
    {"init_status", CUDA_SUCCESS},
    {"module_status", CUDA_SUCCESS},
    {"driver_version", CUDA_VERSION},
    {"capability", 86},
    {"multiprocessors", 16},  // few, so that small batches reach the large tiles
    {"memory_pools", 1},
    {"memory_limit", 2L << 30},
    {"skipped_kernel", -1},  // by its place in alphabetical order
    {"launches_before_fault", -1},
    {"kernels", long(machine::kernels.size())},
    {"memory_used", 0},
    {"refused_allocations", 0},
    {"live_objects", 0},
    {"launches", 0},
    {"downloads", 0},
};

std::mutex driver_lock;
bool initialised;
CUctx_st primary;
int primary_users;
CUresult sticky_error = CUDA_SUCCESS;
thread_local CUcontext current;
std::map<CUdeviceptr, std::shared_ptr<Allocation>> allocations;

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

CUresult allocate(CUdeviceptr* address, size_t bytes) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (variables.at("memory_used") + long(bytes) > variables.at("memory_limit")) {
    ++variables.at("refused_allocations");
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  const auto allocation = std::make_shared<Allocation>(bytes);
  // What a skipped kernel leaves unwritten may be read as an index, and a NaN would fault.
  if (variables.at("skipped_kernel") >= 0) std::memset(allocation->begin(), 0, bytes);
  *address = reinterpret_cast<CUdeviceptr>(allocation->begin());
  allocations[*address] = allocation;
  variables.at("memory_used") += bytes;
  return CUDA_SUCCESS;
}

// The memory stays mapped for as long as the result is kept.
std::shared_ptr<Allocation> release(CUdeviceptr address) {
  const auto entry = allocations.extract(address);
  machine::require(!entry.empty(), "freed what was not allocated");
  variables.at("memory_used") -= entry.mapped()->bytes();
  return entry.mapped();
}

bool is_allocated(CUdeviceptr address, size_t bytes) {
  auto entry = allocations.upper_bound(address);
  if (entry == allocations.begin()) return false;
  --entry;
  return address + bytes <= entry->first + entry->second->bytes();
}

void run_grid(const std::function<void()>& kernel, Dimensions grid, u32 threads, u32 shared_bytes) {
  machine::kernel = kernel;
  machine::shared_bytes = shared_bytes;
  gridDim = grid;
  // Backwards, since nothing may rely on the order of blocks.
  for (blockIdx.y = grid.y; blockIdx.y-- > 0;)
    for (blockIdx.x = grid.x; blockIdx.x-- > 0;) machine::run_block(threads);
}

}  // namespace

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

extern "C" {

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
  std::snprintf(name, length, "Emulated GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  NEEDS_DEVICE(device);
  const std::map<CUdevice_attribute, long> known = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, variables.at("capability") / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, variables.at("capability") % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, variables.at("multiprocessors")},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, variables.at("memory_pools")},
  };
  *value = known.at(attribute);
  return CUDA_SUCCESS;
}

// ---- Contexts -----------------------------------------------------------------------------------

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

// For a test's own context. cuda.h declares only a later version, which cudarc does not call.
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

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  thread_local CUstreamCaptureMode own = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::swap(*mode, own);
  return CUDA_SUCCESS;
}

// ---- Streams ------------------------------------------------------------------------------------

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  NEEDS_CONTEXT;
  machine::require(flags == CU_STREAM_NON_BLOCKING, "a stream that would wait for the host's");
  return create(stream);
}

CUresult cuStreamSynchronize(CUstream stream) {
  NEEDS_CONTEXT;
  for (; !stream->queue.empty() && sticky_error == CUDA_SUCCESS; stream->queue.pop_front())
    stream->queue.front()();
  return sticky_error;
}

CUresult cuStreamDestroy(CUstream stream) {
  NEEDS_CONTEXT;
  machine::require(stream->queue.empty(), "destroyed a stream without waiting for its work");
  return destroy(stream);
}

// ---- Memory -------------------------------------------------------------------------------------

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  NEEDS_CONTEXT;
  return allocate(address, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  NEEDS_CONTEXT;
  release(address);
  return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  NEEDS_CONTEXT;
  if (!variables.at("memory_pools")) return CUDA_ERROR_NOT_SUPPORTED;
  const bool valid = properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                     properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
                     properties->location.id == 0 && properties->reserved[0] == 0;
  return valid ? create(pool) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  NEEDS_CONTEXT;
  const bool valid = pool && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD && value;
  return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  NEEDS_CONTEXT;
  return destroy(pool);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool, CUstream) {
  NEEDS_CONTEXT;
  return pool ? allocate(address, bytes) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  NEEDS_CONTEXT;
  stream->queue.push_back([kept_until_now = release(address)] {});
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  NEEDS_CONTEXT;
  if (!is_allocated(to, bytes)) return CUDA_ERROR_INVALID_VALUE;
  stream->queue.push_back([=] { std::memcpy(reinterpret_cast<void*>(to), from, bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  NEEDS_CONTEXT;
  if (!is_allocated(from, bytes)) return CUDA_ERROR_INVALID_VALUE;
  ++variables.at("downloads");
  stream->queue.push_back([=] { std::memcpy(to, reinterpret_cast<void*>(from), bytes); });
  return CUDA_SUCCESS;
}

// ---- Kernels ------------------------------------------------------------------------------------

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  NEEDS_CONTEXT;
  constexpr u32 FATBIN_MAGIC = 0xBA55ED50;
  const bool aligned = reinterpret_cast<uintptr_t>(image) % 8 == 0;
  if (!aligned || *static_cast<const u32*>(image) != FATBIN_MAGIC) return CUDA_ERROR_INVALID_IMAGE;
  const auto status = CUresult(variables.at("module_status"));
  return status == CUDA_SUCCESS ? create(module) : status;
}

CUresult cuModuleUnload(CUmodule module) {
  NEEDS_CONTEXT;
  return destroy(module);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  NEEDS_CONTEXT;
  if (!machine::kernels.count(name)) return CUDA_ERROR_NOT_FOUND;
  *function = &module->functions.try_emplace(name, CUfunc_st{name}).first->second;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  NEEDS_CONTEXT;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return CUDA_ERROR_INVALID_VALUE;
  if (size_t(value) > machine::MAX_SHARED_BYTES) return CUDA_ERROR_INVALID_VALUE;
  function->shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, u32 grid_x, u32 grid_y, u32 grid_z, u32 block_x,
                        u32 block_y, u32 block_z, u32 shared_bytes, CUstream stream,
                        void** arguments, void** extra) {
  NEEDS_CONTEXT;
  const auto kernel = machine::kernels.find(function->name);
  const bool grid_fits = grid_x >= 1 && grid_x < 1u << 31 && grid_y >= 1 && grid_y <= 65535;
  const bool block_fits = block_x == kernel->second.threads && block_y == 1 && block_z == 1;
  if (!grid_fits || grid_z != 1 || !block_fits || shared_bytes > function->shared_limit || extra)
    return CUDA_ERROR_INVALID_VALUE;
  ++variables.at("launches");
  if (variables.at("launches_before_fault")-- == 0) {
    stream->queue.push_back([] { sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS; });
  } else if (std::distance(machine::kernels.begin(), kernel) != variables.at("skipped_kernel")) {
    stream->queue.push_back([=, bound = kernel->second.bind(arguments)] {
      run_grid(bound, {grid_x, grid_y}, block_x, shared_bytes);
    });
  }
  return CUDA_SUCCESS;
}

}  // extern "C"
