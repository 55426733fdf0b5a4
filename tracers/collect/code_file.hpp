#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace stepbench::collect {

/// The registers that unwinding needs.
struct Registers {
  std::uint64_t frame = 0;
  std::uint64_t link = 0;  ///< on Arm, where a leaf function returns to
  std::uint64_t stack = 0;
  std::uint64_t code = 0;
};

/// A copy of the top of a stack, which began at `address`.
struct StackCopy {
  std::uint64_t address = 0;
  std::span<const std::uint64_t> words{};

  std::optional<std::uint64_t> read(std::uint64_t at) const {
    const std::uint64_t index = (at - address) / 8;
    return index < words.size() ? std::optional{words[index]} : std::nullopt;
  }
};

/// A program or shared library on disk. Places in it are offsets in the file.
class CodeFile {
 public:
  virtual ~CodeFile() = default;

  /// The symbol that covers `offset`, as it is mangled; empty if there is none.
  virtual std::string symbol_at(std::uint64_t offset) = 0;

  /// Whether the instruction before `offset` is the CPU's hint that a loop only waits.
  virtual bool follows_pause(std::uint64_t offset) = 0;

  /// The caller's registers, by the unwind tables' entry for `offset`.
  virtual std::optional<Registers> caller(std::uint64_t offset, const Registers& registers,
                                          const StackCopy& stack) = 0;
};

/// The path that stands for the kernel's own library, as in /proc/PID/maps.
inline constexpr std::string_view vdso_path = "[vdso]";

/// Null for a file that cannot be read as ELF.
std::unique_ptr<CodeFile> open_code_file(const std::string& path);

/// Why no file can be opened in this build; empty if they can.
std::string why_no_code_files();

}  // namespace stepbench::collect
