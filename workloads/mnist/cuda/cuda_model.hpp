#pragma once

#include <memory>
#include <span>
#include <vector>

#include "stepbench/harness/doctor/check.hpp"
#include "stepbench/harness/parameters.hpp"
#include "stepbench/tracers/cupti/driver.hpp"
#include "stepbench/workloads/mnist/model.hpp"

// mnist_mlp on a GPU. The code that needs CUDA's libraries is in a module (module/), which is built
// where there is a toolkit and loaded only for --device cuda.
namespace stepbench::mnist {

/// The parameter "device", and a switch for each of four common mistakes in GPU code.
std::vector<Parameter> cuda_parameters();

/// Whether the parameters choose the GPU. Throws InputError if they set a GPU switch but choose the
/// CPU.
bool wants_cuda(const Parameters& parameters);

/// The MLP, with the same initial weights as on the CPU. Throws InputError, with the cause and
/// the fix, where it cannot run.
std::unique_ptr<Model> cuda_model(const Parameters& parameters);

Check check_cuda_module(const cuda::Driver& driver);

/// What the module is asked for.
struct CudaModelOptions {
  std::span<const float> weights{};  ///< laid out as nn::Network has them
  int batch = 0;
  bool pinned = false;
  bool copy_stream = false;
  bool fetch_loss = false;
  bool graph = false;
};

}  // namespace stepbench::mnist

// The module's two functions.
extern "C" stepbench::mnist::Model* stepbench_new_cuda_model(
    const stepbench::mnist::CudaModelOptions& options);
extern "C" int stepbench_cuda_version();
