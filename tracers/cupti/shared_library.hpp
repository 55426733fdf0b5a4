#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace stepbench::cuda {

/// A library opened at run time. It is never closed: NVIDIA's leave threads and exit handlers.
class SharedLibrary {
 public:
  /// A bare name is looked up by the loader. Check `error()`.
  explicit SharedLibrary(const std::string& name);

  /// Why it did not load, or the first function that `bind` missed; empty if all is well.
  const std::string& error() const { return error_; }
  std::filesystem::path path() const;

  template <class Function>
  void bind(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(find(name));
  }

  /// For a function that some releases lack. It is then null, and that is no error.
  template <class Function>
  void bind_optional(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(find_optional(name));
  }

 private:
  void* find_optional(const char* name) const;
  void* find(const char* name);

  void* handle_;
  std::string error_;
};

/// The file of a library in this process whose name starts with `prefix`. Touches no disk.
std::optional<std::filesystem::path> loaded_library(std::string_view prefix);

/// Rises whenever the process loads a library.
std::uint64_t library_loads() noexcept;

/// 12 for libcupti.so.12, and 0 for a name without a number.
int soname_major(const std::filesystem::path& library);

}  // namespace stepbench::cuda
