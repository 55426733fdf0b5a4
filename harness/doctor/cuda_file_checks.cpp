#include <fmt/format.h>
#include <unistd.h>

#include <span>

#include "stepbench/harness/doctor/doctor.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/cupti/cupti_api.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

constexpr const char* not_needed = "not checked without a GPU";

// A container also sees its host's cards, so a card alone does not prove that a driver is needed.
bool has_nvidia_card(const fs::path& root) {
  std::error_code error;
  for (const auto& device : fs::directory_iterator{root / "sys/bus/pci/devices", error}) {
    if (read_system_file(device.path() / "vendor") == "0x10de" &&
        read_system_file(device.path() / "class").starts_with("0x03")) {
      return true;
    }
  }
  return false;
}

Check check_driver(const cuda::Driver& driver, const fs::path& root) {
  if (!driver.obstacle) {
    Check check{"driver", Health::ok,
                fmt::format("{}, for CUDA up to {}", driver.library.string(),
                            cuda::format_cuda_version(driver.version))};
    for (const cuda::Device& device : driver.devices) {
      check.details.push_back(fmt::format("GPU {}: {}", device.ordinal, device.name));
    }
    return check;
  }
  std::error_code error;
  const bool module_loaded = exists(root / "dev/nvidiactl", error);
  if (driver.library.empty() && !module_loaded) {
    if (!has_nvidia_card(root))
      return {"driver", Health::absent, "no NVIDIA GPU and no driver: CPU only"};
    return {"driver", Health::limited, "there is an NVIDIA card, but no driver",
            driver.obstacle->fix};
  }
  // Libraries that were installed on a machine without a GPU harm nothing.
  const bool no_gpu = driver.obstacle->kind == cuda::Obstacle::Kind::no_gpu && !module_loaded &&
                      !has_nvidia_card(root);
  return {"driver", no_gpu ? Health::absent : Health::problem, driver.obstacle->cause,
          driver.obstacle->fix};
}

std::vector<fs::path> find_all(const cuda::SearchContext& context, std::string_view library) {
  std::vector<fs::path> files;
  for (const cuda::SearchPlace& place : search_places(context)) {
    for (fs::path& file : libraries_in(place, library)) files.push_back(std::move(file));
  }
  return files;
}

Check check_runtime(const std::vector<fs::path>& runtimes) {
  if (runtimes.empty()) {
    return {"runtime", Health::absent, "no libcudart found; a program may have its own built in"};
  }
  Check check{"runtime", Health::ok, runtimes.front().string()};
  for (const fs::path& other : std::span{runtimes}.subspan(1))
    check.details.push_back("also " + other.string());
  return check;
}

Check check_cupti(const cuda::SearchContext& context, const cuda::Driver& driver, fs::path& cupti) {
  Check check{"CUPTI"};
  fs::path first;
  for (const cuda::SearchPlace& place : search_places(context)) {
    std::string found;
    for (const fs::path& file : libraries_in(place, "libcupti")) {
      if (first.empty()) first = file;
      found += ": " + file.filename().string();
    }
    check.details.push_back(
        fmt::format("looked in {} ({}){}", place.folder.string(), place.origin, found));
  }
  if (!context.environment.contains("LD_LIBRARY_PATH"))
    check.details.emplace_back("LD_LIBRARY_PATH is not set");
  if (!context.environment.contains("CONDA_PREFIX"))
    check.details.emplace_back("no conda environment is active");
  try {
    if (cupti.empty()) cupti = driver.obstacle ? first : cuda::find_cupti(context, driver.version);
    check.health = cupti.empty() ? Health::absent : Health::ok;
    check.summary = cupti.empty() ? "not found, and not needed without a GPU" : cupti.string();
  } catch (const cuda::Unavailable& error) {
    check.health = Health::problem;
    check.summary = error.obstacle().cause;
    check.fix = error.obstacle().fix;
  }
  return check;
}

Check check_versions(const cuda::Driver& driver, const std::vector<fs::path>& runtimes,
                     const fs::path& cupti) {
  if (driver.obstacle) return {"versions", Health::absent, not_needed};
  const int runtime = runtimes.empty() ? 0 : cuda::soname_major(runtimes.front());
  const int tracer = cuda::soname_major(cupti);
  Check check{"versions", Health::ok, "driver " + cuda::format_cuda_version(driver.version)};
  if (runtime != 0) check.summary += fmt::format(", runtime {}", runtime);
  if (tracer != 0) check.summary += fmt::format(", CUPTI {}", tracer);
  if (std::max(runtime, tracer) > driver.version / 1000) {
    check.health = Health::problem;
    check.summary += ": the driver is too old";
    check.fix =
        fmt::format("Upgrade the driver to one for CUDA {}, or use the libraries of CUDA {}.",
                    std::max(runtime, tracer), driver.version / 1000);
  } else if (tracer != 0 && runtime > tracer) {
    check.health = Health::limited;
    check.summary += ": this CUPTI does not know the runtime's newer calls";
    check.fix = fmt::format("Install the CUPTI of CUDA {}.", runtime);
  }
  return check;
}

Check check_permissions(const cuda::Driver& driver, const fs::path& root) {
  for (const char* node : {"dev/nvidiactl", "dev/nvidia-uvm"}) {
    const fs::path path = root / node;
    if (access(path.c_str(), F_OK) == 0 && access(path.c_str(), R_OK | W_OK) != 0) {
      return {"permissions", Health::problem, "this user may not open " + path.string(),
              "Join the group that owns it, often video, and log in again."};
    }
  }
  if (driver.obstacle) return {"permissions", Health::absent, not_needed};
  Check check{"permissions", Health::ok, "this user may use the GPU"};
  if (read_system_file(root / "proc/driver/nvidia/params").find("RmProfilingAdminOnly: 1") !=
      std::string::npos) {
    check.details.emplace_back(
        "hardware counters are for administrators only; stepbench reads none");
  }
  return check;
}

}  // namespace

std::vector<Check> check_cuda_files(const cuda::SearchContext& context, const cuda::Driver& driver,
                                    const fs::path& cupti) {
  const std::vector<fs::path> runtimes = find_all(context, "libcudart");
  fs::path chosen = cupti;
  Check found = check_cupti(context, driver, chosen);
  return {check_driver(driver, context.root), check_runtime(runtimes), std::move(found),
          check_versions(driver, runtimes, chosen), check_permissions(driver, context.root)};
}

}  // namespace stepbench
