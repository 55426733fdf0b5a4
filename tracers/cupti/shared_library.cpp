#include "stepbench/tracers/cupti/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <charconv>

namespace stepbench::cuda {

SharedLibrary::SharedLibrary(const std::string& name) : handle_{dlopen(name.c_str(), RTLD_NOW)} {
  if (handle_ == nullptr) error_ = dlerror();
}

std::filesystem::path SharedLibrary::path() const {
  link_map* entry = nullptr;
  if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&entry)) != 0) {
    return {};
  }
  return entry->l_name;
}

void* SharedLibrary::find_optional(const char* name) const {
  return handle_ == nullptr ? nullptr : dlsym(handle_, name);
}

void* SharedLibrary::find(const char* name) {
  void* symbol = find_optional(name);
  if (symbol == nullptr && error_.empty()) error_ = path().string() + " has no function " + name;
  return symbol;
}

std::optional<std::filesystem::path> loaded_library(std::string_view prefix) {
  struct Search {
    std::string_view prefix;
    std::optional<std::filesystem::path> found;
  } search{prefix, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        auto& state = *static_cast<Search*>(data);
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(state.prefix)) state.found = path;
        return state.found ? 1 : 0;
      },
      &search);
  return search.found;
}

std::uint64_t library_loads() noexcept {
  std::uint64_t loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        *static_cast<std::uint64_t*>(data) = library->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

int soname_major(const std::filesystem::path& library) {
  const std::string name = library.filename();
  const std::size_t suffix = name.find(".so.");
  int major = 0;
  if (suffix != std::string::npos) {
    std::from_chars(name.data() + suffix + 4, name.data() + name.size(), major);
  }
  return major;
}

}  // namespace stepbench::cuda
