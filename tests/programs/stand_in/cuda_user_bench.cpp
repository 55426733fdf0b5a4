// A user's own `bench`, whose step uses the stand-in GPU and tells the harness nothing about it. It
// loads the driver only in its first call, and never waits.
#include <dlfcn.h>

#include <stepbench/stepbench.hpp>

#include "tests/programs/stand_in/device.hpp"

int main(int argc, char** argv) {
  using namespace stepbench;
  register_workload("queue", "Queues a kernel of 2 ms", [] {
    if (static const void* driver = dlopen("libcuda.so.1", RTLD_NOW); driver == nullptr)
      throw Error(dlerror());
    stand_in::use_device(0);
    const Span span{"scale"};
    stand_in::launch_lasting("_Z5scalePfi", 2'000'000);
  });
  return bench_main(argc, argv);
}
