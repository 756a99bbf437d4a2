// Modules, launches and graphs.
#include "driver.h"
#include "image.h"
#include "ptx_sm90.h"
// After the headers that take the place of the kernels' own.
#include "module.cu"

struct CUfunc_st {
  std::string name;
  size_t shared_limit = 48 * 1024;
};

struct CUmod_st {
  std::set<std::string> kernels;
  std::map<std::string, CUfunc_st> functions;
};

struct CUgraphNode_st {
  std::function<void()> run;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

namespace {

const bool listed = [] {
  for (const auto& [name, kernel] : machine::kernels) {
    variables[name + ".launches"] = variables[name + ".shared_bytes"] = 0;
    variables[name + ".threads"] = kernel.threads;
  }
  return true;
}();

// What the launch will do, with its arguments as they are now. Empty if it is invalid.
std::function<void()> prepare(const CUDA_KERNEL_NODE_PARAMS& launch) {
  const auto entry = machine::kernels.find(launch.func->name);
  const machine::Kernel& kernel = entry->second;
  const machine::Launch shape{{launch.gridDimX, launch.gridDimY},
                              kernel.threads,
                              std::max(kernel.cluster, 1u),
                              launch.sharedMemBytes};
  const auto [x, y] = shape.grid;
  const bool grid_fits = x >= 1 && x < 1u << 31 && x % shape.cluster == 0 && y >= 1 && y <= 65535 &&
                         launch.gridDimZ == 1;
  const bool block_fits =
      launch.blockDimX == kernel.threads && launch.blockDimY == 1 && launch.blockDimZ == 1;
  if (!grid_fits || !block_fits || shape.shared_bytes > launch.func->shared_limit || launch.extra)
    return nullptr;
  const bool skipped =
      std::distance(machine::kernels.begin(), entry) == variables.at("skipped_kernel");
  const bool runs = !skipped && !variables.at("dry_run");
  variables.at(entry->first + ".shared_bytes") = shape.shared_bytes;
  return [=, bound = kernel.bind(launch.kernelParams)] {
    ++variables.at(entry->first + ".launches");
    machine::blocking_copies = variables.at("capability") < 80;
    if (variables.at("launches_before_fault")-- == 0) sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
    if (runs && sticky_error == CUDA_SUCCESS) machine::run_grid(bound, shape);
  };
}

}  // namespace

extern "C" {

// By its place in alphabetical order. Null past the last.
const char* stand_in_kernel(size_t place) {
  if (place >= machine::kernels.size()) return nullptr;
  return std::next(machine::kernels.begin(), place)->first.c_str();
}

CUresult cuModuleLoadData(CUmodule* module, const void* bytes) {
  NEEDS_CONTEXT;
  const Image image(static_cast<const char*>(bytes));
  if (image.capability == 0) return CUDA_ERROR_INVALID_IMAGE;
  if (!image.runs_on(variables.at("capability"))) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (const auto status = CUresult(variables.at("module_status"))) return status;
  create(module);
  (*module)->kernels = image.kernels;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  NEEDS_CONTEXT;
  return destroy(module);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  NEEDS_CONTEXT;
  if (!module->kernels.count(name)) return CUDA_ERROR_NOT_FOUND;
  *function = &module->functions.try_emplace(name, CUfunc_st{name}).first->second;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  NEEDS_CONTEXT;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return CUDA_ERROR_INVALID_VALUE;
  if (size_t(value) > shared_bytes_limit()) return CUDA_ERROR_INVALID_VALUE;
  function->shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, u32 grid_x, u32 grid_y, u32 grid_z, u32 block_x,
                        u32 block_y, u32 block_z, u32 shared_bytes, CUstream stream,
                        void** arguments, void** extra) {
  NEEDS_CONTEXT;
  const auto run = prepare({function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                            shared_bytes, arguments, extra, nullptr, nullptr});
  if (!run) return CUDA_ERROR_INVALID_VALUE;
  ++variables.at("launches");
  stream->queue.push_back(run);
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  NEEDS_CONTEXT;
  return flags == 0 ? create(graph) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS* launch) {
  NEEDS_CONTEXT;
  const auto run = prepare(*launch);
  if (!run) return CUDA_ERROR_INVALID_VALUE;
  const bool follows = count == 1 && !graph->nodes.empty() && *after == &graph->nodes.back();
  machine::require(graph->nodes.empty() ? count == 0 : follows, "a graph that is not one chain");
  *node = &graph->nodes.emplace_back(CUgraphNode_st{run});
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long flags) {
  NEEDS_CONTEXT;
  const auto status = flags ? CUDA_ERROR_INVALID_VALUE : CUresult(variables.at("graph_status"));
  if (status != CUDA_SUCCESS) return status;
  create(executable);
  (*executable)->nodes = graph->nodes;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  NEEDS_CONTEXT;
  ++variables.at("graph_launches");
  for (const auto& node : executable->nodes) stream->queue.push_back(node.run);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  NEEDS_CONTEXT;
  return destroy(graph);
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  NEEDS_CONTEXT;
  return destroy(executable);
}

}  // extern "C"
