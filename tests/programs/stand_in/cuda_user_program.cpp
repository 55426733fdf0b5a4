// A program that starts the stand-in driver, queues three kernels of 2 ms and waits for them.
#include "tests/programs/stand_in/device.hpp"

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" int cuInit(unsigned);
extern "C" int cuCtxSynchronize();
// NOLINTEND(readability-identifier-naming)

int main() {
  cuInit(0);
  stepbench::stand_in::use_device(0);
  for (int i = 0; i < 3; ++i) stepbench::stand_in::launch_lasting("_Z5scalePfi", 2'000'000);
  return cuCtxSynchronize();
}
