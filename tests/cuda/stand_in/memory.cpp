// Memory on the GPU, page-locked memory on the host, copies between them, and tensor maps.
#include "allocation.h"
#include "driver.h"
#include "tensor.h"

struct CUmemPoolHandle_st {};

namespace {

using Allocations = std::map<CUdeviceptr, std::shared_ptr<Allocation>>;
Allocations allocations, page_locked;

bool lies_in(const Allocations& among, CUdeviceptr address, size_t bytes) {
  auto entry = among.upper_bound(address);
  if (entry == among.begin()) return false;
  --entry;
  return address + bytes <= entry->first + entry->second->bytes();
}

CUresult copy(void* to, const void* from, size_t bytes, CUstream stream, bool up) {
  const auto address = [](const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); };
  if (!is_allocated(address(up ? to : from), bytes)) return CUDA_ERROR_INVALID_VALUE;
  machine::require(lies_in(page_locked, address(up ? from : to), bytes),
                   "a copy with pageable memory, which may wait for the stream");
  ++variables.at(up ? "uploads" : "downloads");
  // No kernel has written what a dry run downloads, and a NaN would be reported as an overflow.
  const bool zeros = !up && variables.at("dry_run");
  stream->queue.push_back(
      [=] { zeros ? std::memset(to, 0, bytes) : std::memcpy(to, from, bytes); });
  return CUDA_SUCCESS;
}

CUresult allocate(CUdeviceptr* address, size_t bytes) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (variables.at("memory_used") + long(bytes) > variables.at("memory_limit")) {
    ++variables.at("refused_allocations");
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  const auto allocation = std::make_shared<Allocation>(bytes, variables.at("dry_run"));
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

}  // namespace

bool is_allocated(CUdeviceptr address, size_t bytes) {
  return lies_in(allocations, address, bytes);
}

extern "C" {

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

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
  NEEDS_CONTEXT;
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  const auto allocation = std::make_shared<Allocation>(bytes);
  *memory = allocation->begin();
  page_locked[reinterpret_cast<CUdeviceptr>(*memory)] = allocation;
  ++variables.at("live_objects");
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* memory) {
  NEEDS_CONTEXT;
  machine::require(page_locked.erase(reinterpret_cast<CUdeviceptr>(memory)) == 1,
                   "freed what was not page-locked");
  --variables.at("live_objects");
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  NEEDS_CONTEXT;
  return copy(reinterpret_cast<void*>(to), from, bytes, stream, true);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  NEEDS_CONTEXT;
  return copy(to, reinterpret_cast<void*>(from), bytes, stream, false);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  NEEDS_CONTEXT;
  if (!is_allocated(to, bytes)) return CUDA_ERROR_INVALID_VALUE;
  stream->queue.push_back([=] { std::memset(reinterpret_cast<void*>(to), value, bytes); });
  return CUDA_SUCCESS;
}

// Beyond the documented limits, it refuses any layout that ptx_sm90.h does not model.
CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill fill) {
  NEEDS_CONTEXT;
  if (!is_hopper()) return CUDA_ERROR_NOT_SUPPORTED;
  const auto start = reinterpret_cast<CUdeviceptr>(address);
  const bool modelled =
      type == CU_TENSOR_MAP_DATA_TYPE_FLOAT16 && rank == 2 && box[0] == 64 && steps[0] == 1 &&
      steps[1] == 1 && strides[0] == 2 * sizes[0] && interleave == CU_TENSOR_MAP_INTERLEAVE_NONE &&
      swizzle == CU_TENSOR_MAP_SWIZZLE_128B && fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  const bool allowed = reinterpret_cast<uintptr_t>(map) % 64 == 0 && start % 16 == 0 &&
                       strides[0] % 16 == 0 && sizes[0] > 0 && sizes[1] > 0 && box[1] > 0 &&
                       box[1] <= 256;
  if (!modelled || !allowed || !is_allocated(start, sizes[1] * strides[0]))
    return CUDA_ERROR_INVALID_VALUE;
  const machine::Tensor tensor{static_cast<f16*>(address), int(sizes[1]), int(sizes[0]),
                               int(box[1])};
  std::memcpy(map, &tensor, sizeof tensor);
  ++variables.at("tensor_maps");
  return CUDA_SUCCESS;
}

}  // extern "C"
