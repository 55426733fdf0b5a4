// The median of a bare loop over ONNX Runtime's C API, for a model with one float input:
// speed_bare_onnx LIBRARY MODEL INPUT OUTPUT SIZE...
#if __has_include(<onnxruntime_c_api.h>)
#include <dlfcn.h>
#include <fmt/format.h>
#include <onnxruntime_c_api.h>

#include <stepbench/stats/series.hpp>
#include <stepbench/support/clock.hpp>
#include <string>

int main(int argc, char** argv) {
  void* library = argc > 5 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  const OrtApi& api =
      *reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"))()->GetApi(11);
  const auto check = [&](OrtStatus* status) {
    if (status != nullptr) throw std::runtime_error(api.GetErrorMessage(status));
  };
  std::vector<std::int64_t> shape;
  std::size_t count = 1;
  for (int i = 5; i < argc; ++i) count *= shape.emplace_back(std::stol(argv[i]));
  std::vector<float> data(count, 0.5F);

  OrtEnv* environment = nullptr;
  OrtSessionOptions* options = nullptr;
  OrtSession* session = nullptr;
  OrtMemoryInfo* memory = nullptr;
  OrtValue* input = nullptr;
  check(api.CreateEnv(ORT_LOGGING_LEVEL_FATAL, "bare", &environment));
  check(api.CreateSessionOptions(&options));
  check(api.SetIntraOpNumThreads(options, 1));
  check(api.CreateSession(environment, argv[2], options, &session));
  check(api.CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory));
  check(api.CreateTensorWithDataAsOrtValue(memory, data.data(), count * sizeof(float), shape.data(),
                                           shape.size(), ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
                                           &input));
  std::vector<double> times;
  for (const stepbench::Ns until = stepbench::now_ns() + 100'000'000;
       stepbench::now_ns() < until;) {
    const stepbench::Ns start = stepbench::now_ns();
    OrtValue* output = nullptr;
    check(api.Run(session, nullptr, &argv[3], &input, 1, &argv[4], 1, &output));
    api.ReleaseValue(output);
    times.push_back(static_cast<double>(stepbench::now_ns() - start));
  }
  fmt::print("{}\n", stepbench::stats::median(times));
}
#else
int main() { return 2; }
#endif
