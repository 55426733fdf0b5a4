#pragma once

namespace stepbench {

/// Registers mnist_mlp, mnist_cnn, onnx, matmul and empty. Further calls do nothing.
void register_builtin_workloads();

}  // namespace stepbench
