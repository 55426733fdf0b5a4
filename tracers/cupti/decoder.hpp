#pragma once

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "stepbench/tracers/cupti/abi.hpp"
#include "stepbench/tracers/cupti/capture.hpp"

namespace stepbench::cuda {

/// What one record says, before it is joined with the others.
struct Activity {
  Event event{};             ///< all but its track
  std::uint32_t thread = 0;  ///< on the host; 0: the record does not say
  std::uint32_t device = 0;
  std::uint32_t context = 0;
  std::uint32_t stream = 0;
  std::uint32_t other_correlation = 0;  ///< a copy has one for the driver and one for the runtime
  bool launches = false;                ///< a call that queued a kernel
};

struct Activities {
  std::vector<Activity> device_work{};
  std::vector<Activity> calls{};
  std::vector<Activity> overheads{};             ///< compiling, loading, and CUPTI's own costs
  std::vector<abi::Synchronization> blocking{};  ///< the host's waits for the device
  std::vector<abi::Memory> memory{};             ///< allocations on a device, and their releases
};

/// A call's name without what CUPTI adds to it: "cudaLaunchKernel" for cudaLaunchKernel_ptsz_v7000,
/// and for the __cudaLaunchKernel_v13000 that CUDA 13 makes of <<<...>>>.
std::string_view plain_function(std::string_view name);

/// Reads each record on its own. One that is too short, or has no usable times, is counted in
/// `quality` and left out. Kinds that we did not ask for are ignored.
Activities decode(const Capture& capture, Names& names, Quality& quality);

/// The leading part of a record, or nothing if the record is shorter than that.
template <class Record>
std::optional<Record> read_as(std::string_view bytes) {
  if (bytes.size() < sizeof(Record)) return std::nullopt;
  Record record;
  std::memcpy(&record, bytes.data(), sizeof record);
  return record;
}

/// Where a call's name is in `Capture::function_names`.
inline std::uint64_t function_key(const abi::Call& call) {
  return std::uint64_t{static_cast<std::uint32_t>(call.kind)} << 32 | call.function;
}

}  // namespace stepbench::cuda
