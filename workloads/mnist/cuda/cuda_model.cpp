#include "stepbench/workloads/mnist/cuda/cuda_model.hpp"

#include <fmt/format.h>

#include "stepbench/support/install_paths.hpp"
#include "stepbench/tracers/cupti/library_search.hpp"
#include "stepbench/tracers/cupti/shared_library.hpp"
#include "stepbench/workloads/math/kernels.hpp"

namespace stepbench::mnist {
namespace {

struct Module {
  decltype(&stepbench_new_cuda_model) new_model = nullptr;
  decltype(&stepbench_cuda_version) version = nullptr;
};

std::filesystem::path module_path() { return library_folder() / "libstepbench_cuda.so"; }

// The loader's message starts with the name of the library that it could not find. Loading a copy
// of that library first, for instance from pip or conda, solves the problem.
bool load_missing(const std::string& error) {
  const std::string name = error.substr(0, error.find(':'));
  if (!name.starts_with("libcu")) return false;
  for (const cuda::SearchPlace& place : cuda::search_places(cuda::this_process())) {
    if (cuda::SharedLibrary{place.folder / name}.error().empty()) return true;
  }
  return false;
}

Module load_module(const cuda::Driver& driver) {
  constexpr int libraries_needed = 3;  // the runtime, cuBLAS and cuBLASLt
  if (driver.obstacle) throw cuda::Unavailable(*driver.obstacle);
  if (!exists(module_path())) {
    throw cuda::Unavailable(
        {"this stepbench was built without the CUDA toolkit",
         "Install the toolkit of CUDA 12 or 13, put nvcc on PATH, and build afresh."});
  }
  cuda::SharedLibrary library{module_path()};
  for (int i = 0; i < libraries_needed && load_missing(library.error()); ++i) {
    library = cuda::SharedLibrary{module_path()};
  }
  Module module;
  library.bind(module.new_model, "stepbench_new_cuda_model");
  library.bind(module.version, "stepbench_cuda_version");
  if (!library.error().empty()) {
    throw cuda::Unavailable({"the CUDA module cannot be loaded: " + library.error(),
                             "Put the folder of cuBLAS and the CUDA runtime on LD_LIBRARY_PATH."});
  }
  if (module.version() / 1000 > driver.version / 1000) {
    throw cuda::Unavailable(
        {fmt::format("the CUDA module is built for CUDA {}, and the driver runs only {}",
                     cuda::format_cuda_version(module.version()),
                     cuda::format_cuda_version(driver.version)),
         "Upgrade the driver, or build with an older toolkit."});
  }
  return module;
}

}  // namespace

std::vector<Parameter> cuda_parameters() {
  return {
      {"device", "cpu", "Where the model runs", {"cpu", "cuda"}},
      {"pinned", true, "On cuda: copy batches from pinned, not pageable, memory"},
      {"copy_stream", true, "On cuda: copy the next batch on its own stream, beside the kernels"},
      {"fetch_loss", false, "On cuda: read the loss back in the middle of every step"},
      {"cuda_graph", false, "On cuda: replay the kernels as a CUDA graph"}};
}

bool wants_cuda(const Parameters& parameters) {
  const std::string device = text_of(parameters.values(), "device");
  if (device != "cpu") return device == "cuda";
  for (const Parameter& parameter : cuda_parameters()) {
    if (parameters.values().at(parameter.name) != parameter.default_value) {
      throw InputError(parameter.name + " has an effect only with --device cuda");
    }
  }
  return false;
}

std::unique_ptr<Model> cuda_model(const Parameters& parameters) {
  Module module;
  try {
    module = load_module(cuda::probe_driver());
  } catch (const cuda::Unavailable& error) {
    throw InputError(fmt::format("--device cuda: {} See bench doctor.", error.what()));
  }
  nn::Network on_cpu{mlp_layers(), *math::instruction_set(parameters.text("isa")).kernels, 1,
                     static_cast<std::uint64_t>(parameters.integer("seed"))};
  return std::unique_ptr<Model>{
      module.new_model({.weights = on_cpu.weights(),
                        .batch = static_cast<int>(parameters.integer("batch")),
                        .pinned = parameters.boolean("pinned"),
                        .copy_stream = parameters.boolean("copy_stream"),
                        .fetch_loss = parameters.boolean("fetch_loss"),
                        .graph = parameters.boolean("cuda_graph")})};
}

Check check_cuda_module(const cuda::Driver& driver) {
  constexpr const char* name = "mnist_mlp --device cuda";
  if (driver.obstacle) {
    return {name, Health::absent, exists(module_path()) ? "built, but needs a GPU" : "not built"};
  }
  try {
    return {name, Health::ok,
            "built for CUDA " + cuda::format_cuda_version(load_module(driver).version())};
  } catch (const cuda::Unavailable& error) {
    // The user's own CUDA code can be measured without it.
    return {name, Health::limited, error.obstacle().cause, error.obstacle().fix};
  }
}

}  // namespace stepbench::mnist
