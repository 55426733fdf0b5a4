#pragma once

#include <cstdint>

#include "stepbench/support/name_pattern.hpp"

// What names say about the part of a step that they belong to. The first rule that matches wins.
namespace stepbench::attribution {

enum class StepPhase : std::uint8_t {
  input,
  prefill,
  decode,
  forward,
  loss,
  backward,
  optimizer,
  rest
};

namespace rules {

using enum StepPhase;

// clang-format off
/// A framework's own ranges and ops.
inline constexpr NameRule<StepPhase> framework_phases[] = {
    {"autograd::engine::evaluate_function*", backward},
    {"torch::autograd::AccumulateGrad", backward},
    {"*Backward", backward},
    {"*Backward0", backward},
    {"*Backward1", backward},
    {"Optimizer.*", optimizer},
    {"ResourceApply*", optimizer},
    {"aten::*_loss", loss},
    {"aten::nll_loss_nd", loss},
    {"aten::binary_cross_entropy", loss},
    {"aten::binary_cross_entropy_with_logits", loss},
    {"DistributedDataParallel.forward", forward},
};

/// Spans that users name, and the outermost name scope. Only the letters count, in lower case.
inline constexpr NameRule<StepPhase> named_phases[] = {
    {"forward", forward}, {"fwd", forward}, {"forwardpass", forward},
    {"backward", backward}, {"bwd", backward}, {"backwardpass", backward},
    {"gradients", backward}, {"gradienttape", backward},
    {"loss", loss}, {"compileloss", loss}, {"*crossentropy*", loss}, {"meansquarederror", loss},
    {"optimizer", optimizer}, {"optimizerstep", optimizer}, {"optimiser", optimizer},
    {"adam", optimizer}, {"adamw", optimizer}, {"sgd", optimizer}, {"rmsprop", optimizer},
    {"adagrad", optimizer}, {"adafactor", optimizer}, {"lamb", optimizer}, {"lion", optimizer},
    {"adamweightdecay", optimizer}, {"gradientdescent", optimizer},
    {"prefill", prefill}, {"decode", decode},
};

/// Name scopes that are no layer.
inline constexpr NamePattern plumbing_scopes[] = {
    "", "replica_*", "*PartitionedCall*", "while", "body", "cond", "branch_*", "checkpoint",
    "rematted_computation", "closed_call", "custom_jvp_call", "custom_vjp_call", "*_grad",
    "*->*", "fused", "_*", "cond_*", "then", "else", "ConstantFolding", "ArithmeticOptimizer",
};

/// Names that stand for a node within a layer, so that nothing from there on is a layer.
inline constexpr NamePattern node_scopes[] = {
    "MatMul*", "BatchMatMul*", "BiasAdd*", "Conv2D*", "convolution", "Einsum*", "einsum*",
    "Tensordot*", "Cast*", "Reshape*", "Gemm*", "*Fusion", "ReadVariableOp*", "AssignMovingAvg*",
    "batchnorm", "moments", "strided_slice*", "random_uniform*", "stateless_*", "Add", "Add_*",
    "Sub", "Sub_*", "Mul", "Mul_*", "mul", "mul_*", "Gelu", "add", "add_*", "matmul*", "Gather*",
    "Variable*", "tuple", "weights", "biases",
};

/// Events that hold a whole fetch, and so are no stage of it.
inline constexpr NamePattern whole_fetches[] = {
    "next batch", "enumerate(Data*", "*IteratorGetNext*", "*dataloader.py* __next__",
};

/// Other tools' events that are a stage, within a fetch.
inline constexpr NamePattern fetch_stages[] = {
    "aten::pin_memory", "*): __getitem__", "*): __getitems__", "*): default_collate",
    "*): collate_fn", "*): _get_data", "nn.Module: *",
};

/// Stages in which the step only waits for other threads or processes.
inline constexpr NamePattern waiting_stages[] = {
    "wait for *", "start workers", "stop workers", "*): _get_data",
};

/// The stages of tf.data whose own events only wait for another thread.
inline constexpr NamePattern waiting_iterators[] = {
    "*::Prefetch", "*::ParallelMap", "*::ParallelMapV2", "*::MapAndBatch", "*::ParallelBatch",
    "*::ParallelInterleaveV4", "*::Root", "*::Model",
};

/// Events that end before the wait that they stand for.
inline constexpr NamePattern starts_of_waits[] = {
    "*PjRtBuffer::Await",
};

/// Kernels, in lower case.
inline constexpr NamePattern plain_float32_gemms[] = {
    "*sgemm*", "*gemm_f32f32_f32f32*",
};
inline constexpr NamePattern tfloat32_kernels[] = {
    "*tf32*", "*tensorop_s1688*",
};
inline constexpr NamePattern layout_transposes[] = {
    "*nchwtonhwc*", "*nhwctonchw*",
};
// clang-format on

}  // namespace rules

}  // namespace stepbench::attribution
