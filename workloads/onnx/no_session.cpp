// Built in place of session.cpp where ONNX Runtime's header is not installed.
#include "stepbench/support/errors.hpp"
#include "stepbench/workloads/onnx/session.hpp"

namespace stepbench::onnx {
namespace {

[[noreturn]] void absent() {
  throw InputError(
      "this stepbench was built without ONNX Runtime. With micromamba, mamba or conda on the PATH, "
      "scripts/bench installs it when it is given --model. Or install conda-forge's "
      "onnxruntime-cpp, or "
      "a release from onnxruntime.ai, and configure with -DSTEPBENCH_ONNXRUNTIME=ITS_FOLDER");
}

}  // namespace

std::optional<std::filesystem::path> library_to_preload() { return std::nullopt; }

struct Session::State {};

Session::Session(const std::filesystem::path&, int, const std::filesystem::path&) { absent(); }
Session::~Session() = default;
const std::vector<InputSignature>& Session::signature() const { absent(); }
std::string Session::runtime_version() const { absent(); }
void Session::bind(std::vector<Tensor>&) { absent(); }
void Session::run() { absent(); }
Session::Profile Session::end_profiling() { absent(); }

}  // namespace stepbench::onnx
