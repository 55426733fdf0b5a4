// libcudart: as much of it as the CUDA module and the GPU check call. Their kernels run as loops.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>

#include "stepbench/workloads/mnist/cuda/kernels.hpp"
#include "tests/programs/gpu_check/churn.hpp"
#include "tests/programs/stand_in/device.hpp"

using namespace stepbench;
using namespace stepbench::stand_in;

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): NVIDIA's names
struct CUevent_st {
  bool timed;
  stand_in::Event recorded{};
};

struct CUgraph_st {
  std::vector<Work> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

namespace {

enum Memory : std::uint8_t { pageable = 1, pinned = 2, on_device = 3 };

struct Block {
  std::size_t size;
  Memory kind;
};

std::map<const char*, Block> blocks;
std::map<const void*, std::string> kernel_names;

Memory kind_of(const void* pointer, std::size_t bytes) {
  const auto* start = static_cast<const char*>(pointer);
  auto block = blocks.upper_bound(start);
  if (block == blocks.begin()) return pageable;
  const char* end = (--block)->first + block->second.size;
  if (start < end && start + bytes > end) complain("a copy runs past its memory");
  return start < end ? block->second.kind : pageable;
}

void start_runtime() {
  dlopen("libcuda.so.1", RTLD_NOW);
  use_device(0);
}

cudaError_t allocate(void** memory, std::size_t bytes, Memory kind) {
  start_runtime();
  *memory = std::memset(std::malloc(bytes), 0xff, bytes);  // as floats, NaN
  blocks[static_cast<char*>(*memory)] = {bytes, kind};
  if (kind == on_device) note_memory(*memory, static_cast<std::int64_t>(bytes));
  return cudaSuccess;
}

cudaError_t release(void* memory) {
  drain_device(0);
  const auto block = blocks.extract(static_cast<char*>(memory));
  if (block && block.mapped().kind == on_device)
    note_memory(memory, -static_cast<std::int64_t>(block.mapped().size));
  std::free(memory);
  return cudaSuccess;
}

template <class Kernel>
std::function<void()> as_loop(void** arguments, unsigned launched) {
  const int threads = *static_cast<int*>(arguments[1]);
  if (launched < static_cast<unsigned>(threads)) complain("a kernel's grid is too small");
  return [threads, kernel = *static_cast<Kernel*>(arguments[0])] {
    for (int i = 0; i < threads; ++i) kernel(i);
  };
}

Ns copy_ns(std::size_t bytes) { return 2000 + static_cast<Ns>(bytes / 25); }

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void*) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
// nvcc refers to these from the stubs behind <<<...>>>, which we do not use.
void __cudaPopCallConfiguration() { std::abort(); }
void __cudaGetKernel() { std::abort(); }
void __cudaLaunchKernel() { std::abort(); }

void __cudaRegisterFunction(void**, const char* function, char*, const char* name) {
  kernel_names[function] = name;
}

const char* cudaGetErrorString(cudaError_t) { return "a planted error"; }

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return fault("out_of_memory") != 0 ? cudaErrorMemoryAllocation
                                     : allocate(memory, bytes, on_device);
}
cudaError_t cudaMallocHost(void** memory, size_t bytes) { return allocate(memory, bytes, pinned); }
cudaError_t cudaFree(void* memory) { return release(memory); }
cudaError_t cudaFreeHost(void* memory) { return release(memory); }

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  enqueue(Call{"cudaMemsetAsync"}, {{.kind = abi::Kind::memset,
                                     .stream = stream_of(stream),
                                     .to = kind_of(memory, bytes),
                                     .bytes = bytes},
                                    [=] { std::memset(memory, value, bytes); },
                                    copy_ns(bytes)});
  return cudaSuccess;
}

// Pageable memory is read or written before the call returns; any other only when the copy runs.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind direction,
                            cudaStream_t stream) {
  const Call call{"cudaMemcpyAsync"};
  const Record record{.kind = abi::Kind::memcpy,
                      .stream = stream_of(stream),
                      .direction = static_cast<std::uint8_t>(direction),
                      .from = kind_of(from, bytes),
                      .to = kind_of(to, bytes),
                      .bytes = bytes};
  if ((direction == cudaMemcpyHostToDevice ? record.to : record.from) != on_device)
    complain("a copy in the wrong direction");
  std::shared_ptr<std::string> staged;
  if (record.from == pageable)
    staged = std::make_shared<std::string>(static_cast<const char*>(from), bytes);
  enqueue(call, {record, [=] { std::memcpy(to, staged ? staged->data() : from, bytes); },
                 copy_ns(bytes)});
  if (record.to == pageable) drain_stream(stream_of(stream));
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t,
                             cudaStream_t stream) {
  using namespace mnist::kernels;
  const std::string& name = kernel_names.at(function);
  std::function<void()> run;
#define FIND(Kernel, symbol) \
  if (name == #symbol) run = as_loop<Kernel>(arguments, grid.x * block.x);
  STEPBENCH_MLP_KERNELS(FIND)
  const Ns duration_ns = name == "churn" ? static_cast<gpu_check::Churn*>(arguments[0])->rounds
                                         : grid.x * block.x / 10;
  launch(name, stream_of(stream), 2000 + duration_ns, run);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  start_runtime();
  *stream = static_cast<cudaStream_t>(handle_of(new_stream(0)));
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Call call{"cudaStreamSynchronize"};
  drain_stream(stream_of(stream));
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  drain_device(0);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{(flags & cudaEventDisableTiming) == 0};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Call call{"cudaEventRecord"};
  event->recorded = record_event(stream_of(stream), event->timed);
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Call call{"cudaEventSynchronize"};
  wait_for(event->recorded);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  enqueue(Call{"cudaStreamWaitEvent"},
          {.record = {.stream = stream_of(stream)}, .after = event->recorded});
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  const auto from_ns = time_of(start->recorded);
  const auto to_ns = time_of(end->recorded);
  if (!from_ns || !to_ns) return cudaErrorNotReady;
  const auto percent = static_cast<float>(100 + fault("events_off_percent"));
  *ms = static_cast<float>(*to_ns - *from_ns) * percent / 1e8F;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  const Call call{"cudaStreamBeginCapture"};
  begin_capture(stream_of(stream));
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t* graph) {
  const Call call{"cudaStreamEndCapture"};
  *graph = new CUgraph_st{end_capture()};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph, unsigned long long) {
  const Call call{"cudaGraphInstantiate"};
  *runnable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  const Call call{"cudaGraphLaunch"};
  for (Work node : graph->nodes) {
    node.record.stream = stream_of(stream);
    enqueue(call, std::move(node));
  }
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
  delete graph;
  return cudaSuccess;
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
