#include "stepbench/workloads/builtin.hpp"

#include <mutex>

#include "stepbench/workloads/matmul.hpp"
#include "stepbench/workloads/mnist/mnist.hpp"
#include "stepbench/workloads/onnx/onnx.hpp"

namespace stepbench {

void register_builtin_workloads() {
  static std::once_flag once;
  std::call_once(once, [] {
    register_workload(mnist::mlp_spec());
    register_workload(mnist::cnn_spec());
    register_workload(onnx::spec());
    register_workload(matmul_spec());
    register_workload("empty", "Does nothing, to show the least that a step can read", [] {});
  });
}

}  // namespace stepbench
