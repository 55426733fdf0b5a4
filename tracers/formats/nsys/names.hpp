#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The names that an export's rows get, which are those of a PyTorch trace.
namespace stepbench::formats::nsys {

/// "cudaMemcpy" for "cudaMemcpy_v3020" or "cudaMemcpy_ptds_v7000".
std::string_view without_version(std::string_view call);

/// As in "Memcpy HtoD (Pageable -> Device)", from a row's copyKind, srcKind and dstKind.
std::string copy_name(std::int64_t direction, std::int64_t from, std::int64_t to);
std::string memset_name(std::int64_t memory);

/// The parts of an NVTX range's text. PyTorch's `emit_nvtx` appends to each op's name, as in
/// "aten::mm, seq = 7, op_id = 12, sizes = [[2, 3], [3, 4]]".
struct RangeText {
  std::string_view name;
  std::optional<std::int64_t> sequence_number{};
  std::string_view shapes{};
};

RangeText split_range_text(std::string_view text);

}  // namespace stepbench::formats::nsys
