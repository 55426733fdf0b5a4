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

/// Unwinds samples to addresses while a program runs. Naming the addresses is slow, so it waits for
/// the end.
class Unwinder {
 public:
  /// A provisional number for the sample's stack, to put in `Activity::Sample::stack`.
  std::uint32_t add(const RawSample& raw, const AddressSpaces& spaces);

  /// Adds the stacks to `table` by function name. Replaces each sample's provisional number with
  /// its id there, and sets `spinning`.
  void name_stacks(Activity& activity, StackTable& table);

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
  FrameId add_frame(const Place& place, StackTable& table);

  std::unordered_map<std::string, File> files_;
  std::map<std::vector<Place>, std::uint32_t> stacks_;  // the innermost first
  std::map<std::int32_t, std::map<std::uint64_t, std::pair<std::uint64_t, std::string>>> generated_;
};

}  // namespace stepbench::collect
