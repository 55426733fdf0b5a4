#include "stepbench/tracers/cupti/library_search.hpp"

#include <algorithm>
#include <cstdlib>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/cupti/shared_library.hpp"

namespace stepbench::cuda {
namespace {

namespace fs = std::filesystem;

#ifdef __aarch64__
constexpr const char* multiarch = "aarch64-linux-gnu";
constexpr const char* cuda_target = "sbsa-linux";
#else
constexpr const char* multiarch = "x86_64-linux-gnu";
constexpr const char* cuda_target = "x86_64-linux";
#endif

// In falling order of name, which mostly puts the newer version first.
std::vector<fs::path> entries(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator at{folder, error}, end; !error && at != end; at.increment(error)) {
    if (at->path().filename().string().starts_with(prefix)) found.push_back(at->path());
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

class Search {
 public:
  explicit Search(const SearchContext& context) : context_{context} {}

  std::vector<SearchPlace> run() && {
    if (const fs::path beside = context_.loaded_runtime.parent_path(); !beside.empty()) {
      for (const char* folder : {".", "../extras/CUPTI/lib64", "../../../extras/CUPTI/lib64"}) {
        add("beside the CUDA runtime", beside / folder);
      }
      add("beside the CUDA runtime", beside / "../../cuda_cupti/lib");
    }
    for (const fs::path& folder : variable("LD_LIBRARY_PATH")) add("LD_LIBRARY_PATH", folder);
    for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
      for (const fs::path& folder : variable(name)) add_toolkit(name, folder);
    }
    for (const fs::path& prefix : variable("VIRTUAL_ENV")) add_pip(prefix);
    for (const fs::path& prefix : variable("CONDA_PREFIX")) {
      add("conda", prefix / "lib");
      add("conda", prefix / "targets" / cuda_target / "lib");
      add_pip(prefix);
    }
    if (!context_.program.empty()) add_pip(context_.program.parent_path().parent_path());
    for (const fs::path& folder : variable("PYTHONPATH")) add_wheels(folder);
    for (const fs::path& folder : variable("PATH")) {
      std::error_code error;
      if (const fs::path nvcc = fs::canonical(folder / "nvcc", error); !error) {
        add_toolkit("toolkit", nvcc.parent_path().parent_path());
      }
      if (exists(folder / "python3", error)) add_pip(folder.parent_path());
    }
    for (const fs::path& home : variable("HOME")) add_pip(home / ".local");
    add_toolkit("toolkit", context_.root / "usr/local/cuda");
    for (const char* parent : {"usr/local", "opt"}) {
      for (const auto& folder : entries(context_.root / parent, "cuda"))
        add_toolkit("toolkit", folder);
    }
    add("system", context_.root / "usr/lib" / multiarch);
    add("system", context_.root / "usr/lib64");
    return std::move(places_);
  }

 private:
  std::vector<fs::path> variable(const std::string& name) const {
    std::vector<fs::path> folders;
    if (const auto found = context_.environment.find(name); found != context_.environment.end()) {
      for (const std::string& piece : split(found->second, ':')) {
        if (!piece.empty())
          folders.push_back((fs::path{piece} / ".").lexically_normal().parent_path());
      }
    }
    return folders;
  }

  void add(const std::string& origin, const fs::path& folder) {
    std::error_code error;
    fs::path real = fs::weakly_canonical(folder, error);
    if (error) real = folder;
    if (std::ranges::count(places_, real, &SearchPlace::folder) == 0)
      places_.push_back({origin, real});
  }

  void add_toolkit(const std::string& origin, const fs::path& toolkit) {
    add(origin, toolkit / "lib64");
    add(origin, toolkit / "extras/CUPTI/lib64");
  }

  // CUDA 12's wheels have a folder each; CUDA 13's share one.
  void add_wheels(const fs::path& packages) {
    const std::vector<fs::path> wheels = entries(packages / "nvidia", "cu");
    for (const fs::path& wheel : wheels) {
      const fs::path name = wheel.filename();
      if (name == "cu13" || name == "cuda_cupti" || name == "cuda_runtime" || name == "cublas") {
        add("pip", wheel / "lib");
      }
    }
    if (std::error_code error; wheels.empty() && exists(packages, error))
      add("pip", packages / "nvidia");
  }

  void add_pip(const fs::path& prefix) {
    for (const fs::path& python : entries(prefix / "lib", "python3")) {
      add_wheels(python / "site-packages");
      add_wheels(python / "dist-packages");
    }
  }

  const SearchContext& context_;
  std::vector<SearchPlace> places_;
};

}  // namespace

SearchContext this_process() {
  std::error_code ignored;
  SearchContext context{.program = fs::read_symlink("/proc/self/exe", ignored),
                        .loaded_runtime = loaded_library("libcudart").value_or("")};
  for (const char* name : {"LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV",
                           "CONDA_PREFIX", "PYTHONPATH", "PATH", "HOME"}) {
    if (const char* value = std::getenv(name)) context.environment[name] = value;
  }
  return context;
}

std::vector<SearchPlace> search_places(const SearchContext& context) {
  return Search{context}.run();
}

std::vector<fs::path> libraries_in(const SearchPlace& place, std::string_view library) {
  constexpr int first_year = 2000;  // CUPTI's files are also named by year: libcupti.so.2025.3.1
  std::map<int, fs::path, std::greater<>> by_major;
  for (const fs::path& file : entries(place.folder, std::string{library} + ".so.")) {
    const int major = soname_major(file);
    std::error_code error;
    if (major > 0 && major < first_year && exists(file, error)) by_major[major] = file;
  }
  std::vector<fs::path> files;
  files.reserve(by_major.size());
  for (auto& [major, file] : by_major) files.push_back(std::move(file));
  return files;
}

}  // namespace stepbench::cuda
