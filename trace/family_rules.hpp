#pragma once

#include "stepbench/support/name_pattern.hpp"
#include "stepbench/trace/family.hpp"

// To teach stepbench a new name, add a rule. The first rule that matches wins.
namespace stepbench::family_rules {

using enum Family;

// clang-format off
/// PyTorch's ops, without "aten::".
inline constexpr NameRule<Family> torch_ops[] = {
    {"view*", none}, {"_unsafe_view", none}, {"reshape*", none}, {"_reshape_alias", none},
    {"as_strided*", none}, {"t", none}, {"transpose*", none}, {"permute", none}, {"expand*", none},
    {"squeeze*", none}, {"unsqueeze*", none}, {"select", none}, {"slice", none}, {"narrow", none},
    {"split*", none}, {"unsafe_*", none}, {"chunk", none}, {"unbind", none}, {"flatten", none},
    {"unflatten", none}, {"detach*", none}, {"alias", none}, {"empty*", none},
    {"new_empty*", none}, {"resize*", none}, {"resolve_*", none}, {"result_type", none},
    {"lift_fresh*", none}, {"set_", none}, {"size", none}, {"is_*", none}, {"cudnn_is_*", none},
    {"to", none}, {"_to_copy", none}, {"type_as", none}, {"contiguous", none}, {"clone", none},
    {"item", none}, {"_local_scalar_dense", none}, {"zeros*", none}, {"ones*", none},
    {"full*", none}, {"new_*", none}, {"zero_", none}, {"scalar_tensor", none}, {"numpy_T", none},
    {"mT", none}, {"movedim", none}, {"broadcast_*", none}, {"diagonal", none}, {"unfold", none},
    {"record_stream", none}, {"_has_*", none}, {"_assert*", none}, {"_fused_sdp_choice", none},
    {"linear", none}, {"matmul", none}, {"einsum", none}, {"tensordot", none}, {"conv1d", none},
    {"conv2d", none}, {"conv3d", none}, {"conv_transpose*", none},
    {"scaled_dot_product_attention", none}, {"_scaled_dot_product_attention_math", none},
    {"batch_norm", none}, {"_batch_norm_impl*", none}, {"layer_norm", none}, {"group_norm", none},
    {"instance_norm", none}, {"dropout*", none}, {"softmax", none}, {"log_softmax", none},
    {"_safe_softmax", none}, {"cross_entropy_loss", none}, {"nll_loss", none},
    {"nll_loss_nd", none}, {"relu", none}, {"relu_", none}, {"stack", none}, {"pad", none},
    {"max_pool2d", none}, {"adaptive_avg_pool2d", none}, {"embedding", none},
    {"embedding_backward", none}, {"select_backward", none}, {"slice_backward", none},
    {"*attention*", attention},
    {"*convolution*", convolution}, {"*_conv*", convolution}, {"conv*", convolution},
    {"mm", gemm}, {"bmm", gemm}, {"addmm*", gemm}, {"_addmm*", gemm}, {"baddbmm*", gemm},
    {"addbmm*", gemm}, {"mv", gemm}, {"addmv*", gemm}, {"dot", gemm}, {"*_mm", gemm},
    {"*rnn*", gemm}, {"lstm*", gemm}, {"gru*", gemm},
    {"*norm", normalisation}, {"*norm_backward", normalisation}, {"*_norm_legit*", normalisation},
    {"*softmax*", normalisation},
    {"sum*", reduction}, {"mean", reduction}, {"max", reduction}, {"min", reduction},
    {"amax", reduction}, {"amin", reduction}, {"argm*", reduction}, {"any", reduction},
    {"all", reduction}, {"prod", reduction}, {"var*", reduction}, {"std*", reduction},
    {"cum*", reduction}, {"topk", reduction}, {"sort", reduction}, {"logsumexp", reduction},
    {"*pool*", reduction}, {"*loss*", reduction}, {"binary_cross*", reduction},
    {"multinomial", reduction}, {"isin", reduction}, {"equal", reduction},
    {"copy_", copy}, {"_copy*", copy}, {"cat", copy}, {"_cat", copy}, {"index*", copy},
    {"_index*", copy}, {"gather", copy}, {"scatter*", copy}, {"embedding*", copy},
    {"_embedding*", copy}, {"repeat*", copy}, {"roll", copy}, {"flip", copy}, {"*_pad*", copy},
    {"pin_memory", copy}, {"_pin_memory", copy}, {"upsample*", copy}, {"masked_select", copy},
    {"nonzero", copy}, {"_transform_bias*", copy},
    {"add*", elementwise}, {"sub*", elementwise}, {"rsub", elementwise}, {"mul", elementwise},
    {"mul_", elementwise}, {"div*", elementwise}, {"true_divide*", elementwise},
    {"floor*", elementwise}, {"ceil*", elementwise}, {"round*", elementwise},
    {"remainder*", elementwise}, {"neg*", elementwise}, {"abs*", elementwise},
    {"pow*", elementwise}, {"square*", elementwise}, {"sqrt*", elementwise},
    {"rsqrt*", elementwise}, {"reciprocal*", elementwise}, {"exp*", elementwise},
    {"log*", elementwise}, {"sin*", elementwise}, {"cos*", elementwise}, {"tanh*", elementwise},
    {"erf*", elementwise}, {"sigmoid*", elementwise}, {"gelu*", elementwise},
    {"silu*", elementwise}, {"*elu", elementwise}, {"*elu_", elementwise},
    {"*elu_backward", elementwise}, {"hard*", elementwise}, {"softplus*", elementwise},
    {"mish*", elementwise}, {"threshold*", elementwise}, {"clamp*", elementwise},
    {"maximum", elementwise}, {"minimum", elementwise}, {"lerp*", elementwise},
    {"where", elementwise}, {"masked_fill*", elementwise}, {"fill*", elementwise},
    {"eq*", elementwise}, {"ne", elementwise}, {"ne_", elementwise}, {"lt*", elementwise},
    {"le", elementwise}, {"le_", elementwise}, {"gt*", elementwise}, {"ge", elementwise},
    {"ge_", elementwise}, {"bitwise_*", elementwise}, {"__*", elementwise}, {"isnan", elementwise},
    {"isinf", elementwise}, {"sign*", elementwise}, {"sgn*", elementwise}, {"tril*", elementwise},
    {"triu*", elementwise}, {"arange", elementwise}, {"bernoulli*", elementwise},
    {"uniform_", elementwise}, {"normal*", elementwise}, {"rand*", elementwise},
    {"native_dropout*", elementwise}, {"_foreach_*", elementwise}, {"_fused_*", elementwise},
    {"_amp_*", elementwise},
};

/// The last part of the name of a node in TensorFlow, XLA or ONNX Runtime, in lower case.
inline constexpr NameRule<Family> graph_ops[] = {
    {"detach", none},
    {"*readvariableop*", none}, {"*reshape*", none}, {"*identity*", none}, {"const", none},
    {"shape*", none}, {"noop*", none}, {"*squeeze*", none}, {"expanddims*", none}, {"_arg*", none},
    {"_retval*", none}, {"_source*", none}, {"bitcast*", none}, {"tuple*", none},
    {"get-tuple*", none}, {"while*", none}, {"call*", none}, {"conditional*", none},
    {"flatten*", none},
    {"*attention*", attention},
    {"*convert*", copy},
    {"*conv*", convolution},
    {"*matmul*", gemm}, {"*gemm*", gemm}, {"dot*", gemm}, {"einsum*", gemm},
    {"*norm*", normalisation}, {"*softmax*", normalisation},
    {"*reduce*", reduction}, {"*pool*", reduction}, {"sum*", reduction}, {"mean*", reduction},
    {"argm*", reduction}, {"biasaddgrad*", reduction},
    {"*copy*", copy}, {"*transpose*", copy}, {"*concat*", copy}, {"*gather*", copy},
    {"*scatter*", copy}, {"*slice*", copy}, {"*pad*", copy}, {"reorder*", copy}, {"tile*", copy},
    {"cast*", copy}, {"*pack*", copy}, {"split*", copy}, {"assignvariable*", copy},
    {"*fusion*", elementwise}, {"wrapped_*", elementwise}, {"*add*", elementwise},
    {"sub*", elementwise}, {"mul*", elementwise}, {"*div*", elementwise}, {"*elu*", elementwise},
    {"tanh*", elementwise}, {"sigmoid*", elementwise}, {"*sqrt*", elementwise},
    {"square*", elementwise}, {"pow*", elementwise}, {"exp*", elementwise}, {"log*", elementwise},
    {"neg*", elementwise}, {"erf*", elementwise}, {"select*", elementwise},
    {"where*", elementwise}, {"max*", elementwise}, {"min*", elementwise},
    {"greater*", elementwise}, {"less*", elementwise}, {"equal*", elementwise},
    {"fill*", elementwise}, {"broadcast*", elementwise}, {"resourceapply*", elementwise},
    {"assignsub*", elementwise}, {"*random*", elementwise}, {"onehot*", elementwise},
    {"range*", elementwise}, {"zeros*", elementwise}, {"ones*", elementwise},
};

/// A kernel's short name, in lower case.
inline constexpr NameRule<Family> kernels[] = {
    {"*nccl*", collective}, {"*rccl*", collective}, {"*msccl*", collective},
    {"*oneccl*", collective}, {"*cross_device_reduce*", collective}, {"all-reduce*", collective},
    {"all-gather*", collective}, {"reduce-scatter*", collective},
    {"memcpy*", copy}, {"memset*", copy}, {"*nchwtonhwc*", copy}, {"*nhwctonchw*", copy},
    {"*copy*", copy}, {"*catarray*", copy}, {"*im2col*", copy}, {"*col2im*", copy},
    {"*flash*", attention}, {"*fmha*", attention}, {"*attention*", attention},
    {"*attn*", attention}, {"*sdpa*", attention},
    {"*norm*", normalisation}, {"*bn_fw*", normalisation}, {"*bn_bw*", normalisation},
    {"*softmax*", normalisation},
    {"*convert*", elementwise},
    {"*conv*", convolution}, {"*fprop*", convolution}, {"*dgrad*", convolution},
    {"*wgrad*", convolution}, {"*winograd*", convolution}, {"*scudnn*", convolution},
    {"*cudnn_*", convolution},
    {"*gemm*", gemm}, {"*gemv*", gemm}, {"*matmul*", gemm}, {"cijk_*", gemm}, {"nvjet*", gemm},
    {"*cublas*", gemm}, {"triton_tem*", gemm},
    {"*reduce*", reduction}, {"*reduction*", reduction}, {"*pool*", reduction},
    {"*scan*", reduction}, {"*sort*", reduction}, {"*topk*", reduction}, {"*loss*", reduction},
    {"triton_red*", reduction}, {"triton_per*", reduction},
    {"*elementwise*", elementwise}, {"*multi_tensor_apply*", elementwise},
    {"triton_poi*", elementwise},
    {"*transpose*", copy}, {"*gather*", copy}, {"*scatter*", copy}, {"*index*", copy},
    {"*embedding*", copy}, {"*permute*", copy}, {"*swapdim*", copy},
    {"*eigenmetakernel*", elementwise}, {"*fusion*", elementwise}, {"*dropout*", elementwise},
    {"*bias*", elementwise}, {"*elu*", elementwise}, {"*random*", elementwise},
    {"*fill*", elementwise}, {"*adam*", elementwise},
};

/// The template arguments that say what a generic kernel does, the most telling first.
inline constexpr NamePattern functors[] = {
    "ImplicitGemm*",
    "cutlass_*",
    "*_kernel_cuda",
    "*_kernel_impl",
    "*KernelImpl",
    "launch_*",
    "CUDAFunctor*",
    "scalar_*_op",
    "*_functor",
    "*Ops",
    "*Functor",
    "*_kernel",
};

/// Wrappers among those, which say nothing.
inline constexpr NamePattern functor_wrappers[] = {
    "*naryFunctor",
    "gpu_kernel*",
};
// clang-format on

}  // namespace stepbench::family_rules
