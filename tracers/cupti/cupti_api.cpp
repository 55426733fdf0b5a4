#include "stepbench/tracers/cupti/cupti_api.hpp"

#include <fmt/format.h>

#include "stepbench/tracers/cupti/driver.hpp"

namespace stepbench::cuda {
namespace {

constexpr int oldest_major = 12;
constexpr int newest_major = 13;

bool supported(int major) { return major >= oldest_major && major <= newest_major; }

std::string install_advice(int driver_version) {
  return fmt::format(
      "Run pip install {}, or name a copy with --cupti FILE.",
      driver_version >= 13000 ? "'nvidia-cuda-cupti==13.*'" : "nvidia-cuda-cupti-cu12");
}

// CUDA 11.8 and 12.1 both say 18, so the file's name decides where it has a version.
int major_of(const CuptiApi& api) {
  const int named = soname_major(api.library.path());
  if (named > 0 && named < 100) return named;
  std::uint32_t version = 0;
  api.check(api.version(&version), "cuptiGetVersion");
  return version >= 130000 ? static_cast<int>(version / 10000) : version >= 18 ? 12 : 11;
}

}  // namespace

CuptiApi::CuptiApi(const std::filesystem::path& file) : library{file} {
  library.bind(version, "cuptiGetVersion");
  library.bind(status_name, "cuptiGetResultString");
  library.bind(function_name, "cuptiGetCallbackName");
  library.bind(subscribe, "cuptiSubscribe");
  library.bind(unsubscribe, "cuptiUnsubscribe");
  library.bind(get_thread_id_type, "cuptiGetThreadIdType");
  library.bind(set_thread_id_type, "cuptiSetThreadIdType");
  library.bind(get_attribute, "cuptiActivityGetAttribute");
  library.bind(set_attribute, "cuptiActivitySetAttribute");
  library.bind(register_clock, "cuptiActivityRegisterTimestampCallback");
  library.bind(register_buffers, "cuptiActivityRegisterCallbacks");
  library.bind(enable, "cuptiActivityEnable");
  library.bind(disable, "cuptiActivityDisable");
  library.bind(flush, "cuptiActivityFlushAll");
  library.bind(dropped_records, "cuptiActivityGetNumDroppedRecords");
  library.bind(next_record, "cuptiActivityGetNextRecord");
  library.bind(enable_callback, "cuptiEnableCallback");
  library.bind_optional(finalize, "cuptiFinalize");
  library.bind_optional(enable_runtime_call, "cuptiActivityEnableRuntimeApi");
  library.bind_optional(enable_driver_call, "cuptiActivityEnableDriverApi");
  library.bind_optional(enabled_kinds, "cuptiActivityGetEnabledKinds");
  if (!library.error().empty()) {
    throw Unavailable({"CUPTI cannot be loaded: " + library.error(),
                       "Name the libcupti of CUDA 12 or 13 with --cupti FILE."});
  }
}

std::vector<std::pair<std::uint32_t, std::string_view>> CuptiApi::functions_of(
    std::uint32_t domain) const {
  constexpr std::uint32_t most_functions = 2000;
  std::vector<std::pair<std::uint32_t, std::string_view>> functions;
  for (std::uint32_t id = 1; id < most_functions; ++id) {
    const char* name = nullptr;
    if (function_name(domain, id, &name) == abi::success && name != nullptr)
      functions.emplace_back(id, name);
  }
  return functions;
}

void CuptiApi::check(int status, std::string_view function) const {
  if (status == abi::success) return;
  const char* name = nullptr;
  if (status_name(status, &name) != abi::success || name == nullptr) name = "an error";
  const std::string code = fmt::format("{} gave {}, {}", function, name, status);
  switch (status) {
    case abi::already_subscribed:
      throw Unavailable({"another profiler holds CUPTI (" + code + ")",
                         "Run without Nsight, cuda-gdb or a framework's profiler, or read that "
                         "profiler's trace with bench analyze.",
                         Obstacle::Kind::cupti_taken});
    case abi::no_privileges:
    case abi::virtual_device_no_privileges:
      throw Unavailable({"this user may not profile the GPU (" + code + ")",
                         "Run with CAP_SYS_ADMIN, or load the nvidia module with "
                         "NVreg_RestrictProfilingToAdminUsers=0."});
    case abi::virtual_device:
    case abi::confidential_computing:
    case abi::wsl_device:
      throw Unavailable({"CUPTI cannot trace this kind of GPU (" + code + ")",
                         "Enable profiling for the virtual GPU on its host, or use a plain GPU."});
    default:
      throw Unavailable({fmt::format("{} does not work with this driver or GPU ({})",
                                     library.path().string(), code),
                         "Use a CUPTI that is no older than the GPU and no newer than the driver; "
                         "name it with --cupti FILE."});
  }
}

std::filesystem::path find_cupti(const SearchContext& context, int driver_version) {
  const int runtime_major = soname_major(context.loaded_runtime);
  const int driver_major = driver_version / 1000;
  std::filesystem::path usable;
  std::filesystem::path unusable;
  for (const SearchPlace& place : search_places(context)) {
    for (const std::filesystem::path& file : libraries_in(place, "libcupti")) {
      const int major = soname_major(file);
      const bool fits = supported(major) && major <= driver_major;
      if (fits && major == runtime_major) return file;
      if (std::filesystem::path& first = fits ? usable : unusable; first.empty()) first = file;
    }
  }
  if (!usable.empty()) return usable;
  const std::string driver = format_cuda_version(driver_version);
  if (driver_major < oldest_major) {
    throw Unavailable({"the driver runs only CUDA " + driver + ", and tracing needs 12 or 13",
                       "Upgrade the NVIDIA driver to 525 or later."});
  }
  if (unusable.empty())
    throw Unavailable({"libcupti was not found", install_advice(driver_version)});
  throw Unavailable({fmt::format("{} is for CUDA {}, and the driver for {}", unusable.string(),
                                 soname_major(unusable), driver),
                     install_advice(driver_version)});
}

CuptiApi load_cupti(const std::filesystem::path& wanted) {
  // Some releases crash in any call, even for their version, where there is no driver.
  const Driver driver = probe_driver();
  if (driver.obstacle) throw Unavailable(*driver.obstacle);
  return load_cupti(wanted, driver.version);
}

CuptiApi load_cupti(const std::filesystem::path& wanted, int driver_version) {
  std::filesystem::path file = loaded_library("libcupti").value_or(wanted);
  if (file.empty()) file = find_cupti(this_process(), driver_version);
  CuptiApi api{absolute(file)};
  if (const int major = major_of(api); !supported(major) || major > driver_version / 1000) {
    throw Unavailable({fmt::format("{} is for CUDA {}, and the driver for {}", file.string(), major,
                                   format_cuda_version(driver_version)),
                       "Use a CUPTI of CUDA 12 or 13 that is no newer than the driver."});
  }
  return api;
}

}  // namespace stepbench::cuda
