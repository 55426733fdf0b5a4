#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stepbench/tracers/cupti/abi.hpp"
#include "stepbench/tracers/cupti/library_search.hpp"
#include "stepbench/tracers/cupti/shared_library.hpp"

namespace stepbench::cuda {

/// The functions of CUPTI that we call.
struct CuptiApi {
  /// Loads the file, but calls nothing in it. Throws Unavailable.
  explicit CuptiApi(const std::filesystem::path& file);

  /// Throws Unavailable, with the fix for that status, unless `status` is success.
  void check(int status, std::string_view function) const;

  /// The number and name of each function of the runtime or of the driver. Finding a number by its
  /// name serves every release of CUPTI.
  std::vector<std::pair<std::uint32_t, std::string_view>> functions_of(std::uint32_t domain) const;

  SharedLibrary library;
  int (*version)(std::uint32_t* version);
  int (*status_name)(int status, const char** name);
  int (*function_name)(std::uint32_t domain, std::uint32_t function, const char** name);
  int (*subscribe)(void** subscriber, abi::Callback callback, void* user);
  int (*unsubscribe)(void* subscriber);
  int (*get_thread_id_type)(std::uint32_t* type);
  int (*set_thread_id_type)(std::uint32_t type);
  int (*get_attribute)(std::uint32_t attribute, std::size_t* size, void* value);
  int (*set_attribute)(std::uint32_t attribute, std::size_t* size, void* value);
  int (*register_clock)(abi::Clock clock);
  int (*register_buffers)(abi::BufferRequest request, abi::BufferReturn give_back);
  int (*enable)(abi::Kind kind);
  int (*disable)(abi::Kind kind);
  int (*flush)(std::uint32_t flags);
  int (*dropped_records)(void* context, std::uint32_t stream, std::size_t* count);
  int (*next_record)(std::uint8_t* buffer, std::size_t used, void** record);
  int (*enable_callback)(std::uint32_t on, void* subscriber, std::uint32_t domain,
                         std::uint32_t id);
  int (*finalize)();
  /// Switch the records of one function on or off. Null in CUPTI 12.1.
  int (*enable_runtime_call)(std::uint32_t function, std::uint8_t on);
  int (*enable_driver_call)(std::uint32_t function, std::uint8_t on);
  /// Null in CUPTI 13.0 and earlier.
  int (*enabled_kinds)(void* subscriber, abi::Kind* kinds, std::uint32_t* size,
                       std::uint32_t* count);
};

/// The CUPTI on disk that suits a driver and the loaded runtime. Throws Unavailable.
std::filesystem::path find_cupti(const SearchContext& context, int driver_version);

/// Chooses a libcupti. The first choice is one that is loaded already, since two cannot work side
/// by side; then `wanted`, if given; then the one that `find_cupti` gives. Throws Unavailable.
CuptiApi load_cupti(const std::filesystem::path& wanted);

/// The same where the driver is known to work. It does not call the driver.
CuptiApi load_cupti(const std::filesystem::path& wanted, int driver_version);

}  // namespace stepbench::cuda
