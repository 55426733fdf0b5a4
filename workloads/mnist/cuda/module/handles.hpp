#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <type_traits>

#include "stepbench/support/errors.hpp"

// Owners of the CUDA runtime's objects.
namespace stepbench::cuda {

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess)
    throw Error(std::string{"CUDA failed at "} + doing + ": " + cudaGetErrorString(status));
}

template <auto destroy>
struct Destroyer {
  void operator()(auto* handle) const { destroy(handle); }
};

template <class Pointer, auto destroy>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroyer<destroy>>;

using Stream = Handle<cudaStream_t, cudaStreamDestroy>;
using StreamEvent = Handle<cudaEvent_t, cudaEventDestroy>;
using Graph = Handle<cudaGraphExec_t, cudaGraphExecDestroy>;
template <class T>
using DeviceArray = Handle<T*, cudaFree>;
template <class T>
using PinnedArray = Handle<T*, cudaFreeHost>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream{stream};
}

inline StreamEvent make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return StreamEvent{event};
}

/// Zeroed, by work on `stream`.
template <class T>
DeviceArray<T> device_array(std::size_t count, cudaStream_t stream) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)), "allocating device memory");
  DeviceArray<T> array{static_cast<T*>(memory)};
  check(cudaMemsetAsync(memory, 0, count * sizeof(T), stream), "zeroing device memory");
  return array;
}

template <class T>
PinnedArray<T> pinned_array(std::size_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)), "allocating pinned memory");
  return PinnedArray<T>{static_cast<T*>(memory)};
}

template <class T>
void copy(T* to, const T* from, std::size_t count, cudaMemcpyKind direction, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, count * sizeof(T), direction, stream), "copying");
}

inline void finish(cudaStream_t stream) {
  check(cudaStreamSynchronize(stream), "waiting for a stream");
}

/// The graph of what `queue` puts on `stream`. None of that runs now.
Graph capture(cudaStream_t stream, const auto& queue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a graph");
  cudaGraph_t graph = nullptr;
  try {
    queue();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph), "ending a graph");
  const Handle<cudaGraph_t, cudaGraphDestroy> owner{graph};
  cudaGraphExec_t runnable = nullptr;
  check(cudaGraphInstantiate(&runnable, graph, 0), "instantiating a graph");
  return Graph{runnable};
}

}  // namespace stepbench::cuda
