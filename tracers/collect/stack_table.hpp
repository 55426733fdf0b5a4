#pragma once

#include <map>
#include <unordered_map>

#include "stepbench/trace/activity.hpp"
#include "stepbench/tracers/collect/address_spaces.hpp"
#include "stepbench/tracers/collect/code_file.hpp"

namespace stepbench::collect {

/// A thread as the kernel copied it.
struct RawSample {
  Activity::Sample sample{};
  std::int32_t process = 0;
  bool in_kernel = false;
  Registers registers{};
  std::vector<std::uint64_t> stack{};
};

/// Unwinds samples, keeps each distinct stack once, and names the functions at the end.
class StackTable {
 public:
  /// The number that the sample's stack has in the Activity.
  std::uint32_t add(const RawSample& raw, const AddressSpaces& spaces);

  /// Fills in `functions` and `stacks`.
  void name_functions(Activity& activity);

 private:
  struct File {
    std::string path;
    std::unique_ptr<CodeFile> code;
  };
  /// An offset in a file; or, with no file, an address of generated code in a process.
  struct Place {
    File* file = nullptr;
    std::uint64_t offset = 0;
    std::int32_t process = 0;

    auto operator<=>(const Place&) const = default;
  };

  File& file_at(const std::string& path);
  NativeFunction function_at(const Place& place);

  std::unordered_map<std::string, File> files_;
  std::map<std::vector<Place>, std::uint32_t> stacks_;  // the innermost first
  std::map<std::int32_t, std::map<std::uint64_t, std::pair<std::uint64_t, std::string>>> generated_;
};

}  // namespace stepbench::collect
