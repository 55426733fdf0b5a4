#pragma once

#include <cstdint>

namespace stepbench {

/// The calling thread's page faults so far, without those that read the disk.
std::int64_t thread_page_faults();

/// The time to get one small page from the kernel, touch it and give it back. It takes about 10 ms.
double measure_page_fault_ns();

}  // namespace stepbench
