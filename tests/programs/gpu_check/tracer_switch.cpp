// Our CUPTI tracer for ctypes, so that the check works with whichever Python has PyTorch.
#include <algorithm>
#include <iostream>

#include "stepbench/tracers/cupti/cupti_tracer.hpp"

namespace {

stepbench::cuda::CuptiTracer tracer{{.cap_bytes = std::int64_t{256} << 20}};

int guarded(const auto& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return -1;
  }
}

}  // namespace

/// 0, or -1 after printing why not.
extern "C" int start_tracing() {
  return guarded([] {
    tracer.start();
    return 0;
  });
}

/// The number of kernels that it saw, or -1 after printing why there is none.
extern "C" int stop_tracing() {
  return guarded([] {
    using namespace stepbench;
    Trace trace;
    tracer.stop(trace);
    if (tracer.obstacle()) throw cuda::Unavailable(*tracer.obstacle());
    return static_cast<int>(std::ranges::count(trace.events, EventKind::kernel, &Event::kind));
  });
}
