#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench::cuda {

/// CUPTI's records as it wrote them, with all that is needed to read them where there is no CUPTI.
struct Capture {
  std::uint32_t version = 0;  ///< what cuptiGetVersion gave
  Ns start_ns = 0;
  Ns end_ns = 0;
  std::optional<Ns> holes_from_ns{};  ///< when the buffers reached their cap
  /// The buffers' contents, one after another, and the size of each record in them.
  std::string bytes{};
  std::vector<std::uint32_t> sizes{};
  /// Records hold only an address for a kernel's name, and a kind and a number for a function's.
  std::map<std::uint64_t, std::string> kernel_names{};
  std::map<std::uint64_t, std::string> function_names{};
  Quality losses{};

  bool operator==(const Capture&) const = default;
};

void save_capture(const Capture& capture, const std::filesystem::path& path);

/// Throws InputError for a file that is no capture, or is cut short. Reads at most 4 GiB.
Capture load_capture(const std::filesystem::path& path);

/// Adds the capture's device work, API calls, compilation and the links of its synchronisations to
/// `trace`. Counts the records that it could not use in `trace.quality`. Calls no CUDA function.
void add_to_trace(const Capture& capture, Trace& trace);

}  // namespace stepbench::cuda
