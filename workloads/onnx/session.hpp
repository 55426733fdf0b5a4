#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "stepbench/support/clock.hpp"
#include "stepbench/workloads/onnx/inputs.hpp"

namespace stepbench::onnx {

/// A process has one libstdc++, the first that it loads, and conda's ONNX Runtime may need a newer
/// one than the system's. Returns the path of that newer library if the runtime cannot load without
/// preloading it.
std::optional<std::filesystem::path> library_to_preload();

/// A model, loaded in ONNX Runtime on the CPU.
class Session {
 public:
  struct Profile {
    std::filesystem::path file;
    Ns start_unix_ns;  ///< what the file's times count from
  };

  /// With a `profile_prefix`, the runtime's profiler writes to a file whose name has that prefix.
  /// Throws InputError for a model that cannot be loaded, and where there is no ONNX Runtime.
  Session(const std::filesystem::path& model, int threads,
          const std::filesystem::path& profile_prefix = {});
  ~Session();

  const std::vector<InputSignature>& signature() const;
  std::string runtime_version() const;

  /// The tensors must stay where they are for as long as the session runs.
  void bind(std::vector<Tensor>& inputs);
  /// One inference; the outputs are dropped. Throws Error with the runtime's message.
  void run();
  Profile end_profiling();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stepbench::onnx
