#include "stepbench/workloads/onnx/session.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <onnxruntime_c_api.h>

#include <algorithm>

#include "stepbench/support/errors.hpp"

namespace stepbench::onnx {
namespace {

// Every function that we call is in this version of the API, so any newer runtime will do.
constexpr std::uint32_t api_version = 11;

const OrtApiBase& load_runtime() {
  if (const auto library = library_to_preload()) {
    throw InputError("ONNX Runtime needs its own libstdc++; run with LD_PRELOAD=" +
                     library->string());
  }
  std::string failure;
  for (const char* name :
       {STEPBENCH_ONNXRUNTIME_LIBRARY, "libonnxruntime.so.1", "libonnxruntime.so"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
      return *reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"))();
    }
    if (failure.empty()) failure = dlerror();
  }
  throw InputError(
      fmt::format("cannot load ONNX Runtime ({}). Install conda-forge's onnxruntime-cpp, and put "
                  "its lib folder on LD_LIBRARY_PATH",
                  failure));
}

const OrtApiBase& runtime() {
  static const OrtApiBase& base = load_runtime();
  return base;
}

const OrtApi& api() {
  static const OrtApi& table = *runtime().GetApi(api_version);
  return table;
}

void check(OrtStatus* status) {
  if (status == nullptr) return;
  const std::string message = api().GetErrorMessage(status);
  api().ReleaseStatus(status);
  throw Error(message);
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Calls a function of the API whose last argument receives a new object.
template <class T, class Create, class... Arguments>
Owned<T> make(void (*release)(T*), Create create, Arguments... arguments) {
  T* object = nullptr;
  check(create(arguments..., &object));
  return {object, release};
}

// The same for one that gives a string.
template <class Get, class... Arguments>
std::string text(Get get, Arguments... arguments) {
  OrtAllocator* allocator = nullptr;
  check(api().GetAllocatorWithDefaultOptions(&allocator));
  char* letters = nullptr;
  check(get(arguments..., allocator, &letters));
  std::string copy = letters;
  allocator->Free(allocator, letters);
  return copy;
}

InputSignature signature_of(const OrtSession* session, std::size_t index) {
  InputSignature input{text(api().SessionGetInputName, session, index), nullptr, {}, {}};
  const auto type = make(api().ReleaseTypeInfo, api().SessionGetInputTypeInfo, session, index);
  const OrtTensorTypeAndShapeInfo* tensor = nullptr;
  check(api().CastTypeInfoToTensorInfo(type.get(), &tensor));
  if (tensor == nullptr) return input;
  ONNXTensorElementDataType code{};
  std::size_t rank = 0;
  check(api().GetTensorElementType(tensor, &code));
  check(api().GetDimensionsCount(tensor, &rank));
  std::vector<const char*> symbols(rank);
  input.type = element_type(code);
  input.shape.resize(rank);
  check(api().GetDimensions(tensor, input.shape.data(), rank));
  check(api().GetSymbolicDimensions(tensor, symbols.data(), rank));
  input.symbols.assign(symbols.begin(), symbols.end());
  return input;
}

}  // namespace

std::optional<std::filesystem::path> library_to_preload() {
  const std::filesystem::path library = STEPBENCH_ONNXRUNTIME_LIBRARY;
  if (dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr) return std::nullopt;
  std::filesystem::path own = library.parent_path() / "libstdc++.so.6";
  const bool to_blame = std::string_view{dlerror()}.find("libstdc++") != std::string_view::npos;
  return to_blame && exists(own) ? std::optional{std::move(own)} : std::nullopt;
}

struct Session::State {
  // Errors reach the user as exceptions, so the runtime's own log would only repeat them.
  Owned<OrtEnv> environment =
      make(api().ReleaseEnv, api().CreateEnv, ORT_LOGGING_LEVEL_FATAL, "stepbench");
  Owned<OrtSession> session{nullptr, api().ReleaseSession};
  std::vector<InputSignature> signature;
  std::vector<std::string> output_texts;
  std::vector<Owned<OrtValue>> bound;
  std::vector<const char*> input_names;
  std::vector<const char*> output_names;
  std::vector<const OrtValue*> inputs;
  std::vector<OrtValue*> outputs;
};

Session::Session(const std::filesystem::path& model, int threads,
                 const std::filesystem::path& profile_prefix)
    : state_{std::make_unique<State>()} {
  State& state = *state_;
  const auto options = make(api().ReleaseSessionOptions, api().CreateSessionOptions);
  check(api().SetIntraOpNumThreads(options.get(), threads));
  if (!profile_prefix.empty()) check(api().EnableProfiling(options.get(), profile_prefix.c_str()));
  try {
    state.session = make(api().ReleaseSession, api().CreateSession, state.environment.get(),
                         model.c_str(), options.get());
  } catch (const Error& error) {
    throw InputError(fmt::format("{} is not a model that ONNX Runtime can load: {}", model.string(),
                                 error.what()));
  }

  std::size_t count = 0;
  check(api().SessionGetInputCount(state.session.get(), &count));
  for (std::size_t i = 0; i < count; ++i)
    state.signature.push_back(signature_of(state.session.get(), i));
  for (const InputSignature& input : state.signature)
    state.input_names.push_back(input.name.c_str());
  check(api().SessionGetOutputCount(state.session.get(), &count));
  for (std::size_t i = 0; i < count; ++i)
    state.output_texts.push_back(text(api().SessionGetOutputName, state.session.get(), i));
  for (const std::string& name : state.output_texts) state.output_names.push_back(name.c_str());
  state.outputs.resize(count);
}

Session::~Session() = default;

const std::vector<InputSignature>& Session::signature() const { return state_->signature; }

std::string Session::runtime_version() const { return runtime().GetVersionString(); }

void Session::bind(std::vector<Tensor>& inputs) {
  const auto memory = make(api().ReleaseMemoryInfo, api().CreateCpuMemoryInfo, OrtArenaAllocator,
                           OrtMemTypeDefault);
  for (Tensor& tensor : inputs) {
    state_->bound.push_back(make(api().ReleaseValue, api().CreateTensorWithDataAsOrtValue,
                                 memory.get(), tensor.bytes.data(), tensor.bytes.size(),
                                 tensor.shape.data(), tensor.shape.size(),
                                 static_cast<ONNXTensorElementDataType>(tensor.type->code)));
    state_->inputs.push_back(state_->bound.back().get());
  }
}

void Session::run() {
  State& state = *state_;
  check(api().Run(state.session.get(), nullptr, state.input_names.data(), state.inputs.data(),
                  state.inputs.size(), state.output_names.data(), state.outputs.size(),
                  state.outputs.data()));
  for (OrtValue*& output : state.outputs) {
    api().ReleaseValue(output);
    output = nullptr;
  }
}

Session::Profile Session::end_profiling() {
  std::uint64_t start = 0;
  check(api().SessionGetProfilingStartTimeNs(state_->session.get(), &start));
  return {text(api().SessionEndProfiling, state_->session.get()), static_cast<Ns>(start)};
}

}  // namespace stepbench::onnx
