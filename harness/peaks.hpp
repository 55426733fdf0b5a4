#pragma once

#include <cstdint>

// What this machine can do, measured now with its widest vectors. Each takes 50 ms or more.
namespace stepbench::collect {

/// Of float32 multiply-adds.
double measure_peak_gflops(int threads);

/// The better of reading and of updating in place, over `bytes` shared out between the threads.
double measure_peak_bytes_per_second(int threads, std::int64_t bytes);

}  // namespace stepbench::collect
