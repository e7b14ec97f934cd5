// Graphs that a program builds node by node, from kernels and empty nodes, as Kokkos does. A launch puts the
// nodes into the stream, one after another.
#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "runtime/launch.h"

namespace softgpu {
namespace {

// This is cudaKernelNodeParams.
struct KernelParameters {
  const void* key;
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

struct KernelNode {
  KernelParameters parameters;
  std::vector<std::vector<std::byte>> arguments;
};

struct Node {
  std::shared_ptr<KernelNode> kernel;  // An empty node has none.
  std::set<Node*> successors;
  std::size_t number;
};

struct Graph {
  std::vector<std::unique_ptr<Node>> nodes;
};

struct ExecutableGraph {
  std::vector<std::shared_ptr<KernelNode>> kernels;
  CUevent last_launch = nullptr;
};

int add_node(Node** added, Graph* graph, Node* const* predecessors, std::size_t count,
             std::shared_ptr<KernelNode> kernel) {
  if (added == nullptr || graph == nullptr || (count != 0 && predecessors == nullptr))
    return remember(CUDA_ERROR_INVALID_VALUE);
  *added = graph->nodes.emplace_back(new Node{std::move(kernel), {}, graph->nodes.size()}).get();
  for (std::size_t i = 0; i < count; ++i) predecessors[i]->successors.insert(*added);
  return CUDA_SUCCESS;
}

// Of the nodes that are ready, the newest goes first. A program with a missing edge least expects that order.
// Returns false if the edges form a cycle.
bool put_in_order(const Graph& graph, ExecutableGraph& executable) {
  std::vector<std::size_t> waiting_for(graph.nodes.size());
  for (const auto& node : graph.nodes) {
    for (const Node* successor : node->successors) ++waiting_for[successor->number];
  }
  std::set<std::size_t> ready;
  for (const auto& node : graph.nodes) {
    if (waiting_for[node->number] == 0) ready.insert(node->number);
  }
  std::size_t placed = 0;
  for (; !ready.empty(); ++placed) {
    const Node& node = *graph.nodes[ready.extract(std::prev(ready.end())).value()];
    if (node.kernel) executable.kernels.push_back(node.kernel);
    for (const Node* successor : node.successors) {
      if (--waiting_for[successor->number] == 0) ready.insert(successor->number);
    }
  }
  return placed == graph.nodes.size();
}

int launch_node(KernelNode& node, CUstream stream) {
  std::vector<void*> arguments;
  arguments.reserve(node.arguments.size());
  for (std::vector<std::byte>& argument : node.arguments) arguments.push_back(argument.data());
  const KernelParameters& shape = node.parameters;
  return launch_kernel(shape.key, shape.grid, shape.block, arguments.data(), shape.shared_bytes, stream);
}

}  // namespace

SOFTGPU_RUNTIME(cudaGraphCreate, void** graph, unsigned flags) {
  if (graph == nullptr || flags != 0) return remember(CUDA_ERROR_INVALID_VALUE);
  *graph = new Graph;
  return CUDA_SUCCESS;
}

SOFTGPU_RUNTIME(cudaGraphDestroy, void* graph) {
  delete static_cast<Graph*>(graph);
  return remember(graph != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

SOFTGPU_RUNTIME(cudaGraphAddEmptyNode, void* node, void* graph, const void* predecessors, std::size_t count) {
  return add_node(static_cast<Node**>(node), static_cast<Graph*>(graph),
                  static_cast<Node* const*>(predecessors), count, nullptr);
}

SOFTGPU_RUNTIME(cudaGraphAddKernelNode, void* node, void* graph, const void* predecessors, std::size_t count,
                const void* description) {
  if (description == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  const auto kernel =
      std::make_shared<KernelNode>(KernelNode{*static_cast<const KernelParameters*>(description), {}});
  if (kernel->parameters.extra != nullptr)
    return remember(softgpuUnmodelled("a graph's kernel with its arguments in one buffer"));
  CUfunction function = nullptr;
  if (const int error = find_kernel(kernel->parameters.key, function)) return error;
  for (std::size_t index = 0;; ++index) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const int error = call(DRIVER(cuFuncGetParamInfo), function, index, &offset, &size);
    if (error == CUDA_ERROR_INVALID_VALUE) break;
    if (error != CUDA_SUCCESS) return remember(error);
    const auto* bytes = static_cast<const std::byte*>(kernel->parameters.arguments[index]);
    kernel->arguments.emplace_back(bytes, bytes + size);
  }
  return add_node(static_cast<Node**>(node), static_cast<Graph*>(graph),
                  static_cast<Node* const*>(predecessors), count, kernel);
}

int add_graph_edges(void* graph, const void* from, const void* to, std::size_t count) {
  if (graph == nullptr || (count != 0 && (from == nullptr || to == nullptr)))
    return remember(CUDA_ERROR_INVALID_VALUE);
  for (std::size_t i = 0; i < count; ++i) {
    if (!static_cast<Node* const*>(from)[i]->successors.insert(static_cast<Node* const*>(to)[i]).second)
      return remember(CUDA_ERROR_INVALID_VALUE);
  }
  return CUDA_SUCCESS;
}

// The remaining parameters differ between releases. They are flags, or serve to report a failure.
SOFTGPU_RUNTIME(cudaGraphInstantiate, void** executable, const void* graph) {
  auto ordered = std::make_unique<ExecutableGraph>();
  if (executable == nullptr || graph == nullptr || !put_in_order(*static_cast<const Graph*>(graph), *ordered))
    return remember(CUDA_ERROR_INVALID_VALUE);
  if (const int error =
          forward(DRIVER(cuEventCreate), &ordered->last_launch, unsigned{CU_EVENT_DISABLE_TIMING}))
    return error;
  *executable = ordered.release();
  return CUDA_SUCCESS;
}

SOFTGPU_RUNTIME(cudaGraphExecDestroy, void* executable) {
  const std::unique_ptr<ExecutableGraph> doomed(static_cast<ExecutableGraph*>(executable));
  if (doomed) call(DRIVER(cuEventDestroy_v2), doomed->last_launch);
  return remember(doomed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

// A launch follows the same graph's earlier launches, even those in other streams.
SOFTGPU_RUNTIME(cudaGraphLaunch, void* executable, CUstream stream) {
  if (executable == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  const ExecutableGraph& graph = *static_cast<ExecutableGraph*>(executable);
  if (const int error = forward(DRIVER(cuStreamWaitEvent), stream, graph.last_launch, 0U)) return error;
  for (const auto& kernel : graph.kernels) {
    if (const int error = launch_node(*kernel, stream)) return error;
  }
  return forward(DRIVER(cuEventRecord), graph.last_launch, stream);
}
SOFTGPU_PER_THREAD(cudaGraphLaunch, ptsz)

}  // namespace softgpu
