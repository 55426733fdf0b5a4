#pragma once

#include "stepbench/support/name_pattern.hpp"
#include "stepbench/trace/category.hpp"
#include "stepbench/tracers/formats/origin.hpp"

// What the names that frameworks and vendors give their events mean. To teach stepbench a new name,
// add a line. In each table the first line that matches wins, and `*` stands for any text.
// classify.cpp decides which tables apply to an event.
namespace stepbench::formats::rules {

// clang-format off
/// A Chrome event's `cat`, as it is written.
inline constexpr NameRule<Origin> exact_categories[] = {
    {"Runtime", Origin::device_call},
    {"Trace", Origin::not_work},
};

/// A Chrome event's `cat`, in lower case.
inline constexpr NameRule<Origin> categories[] = {
    {"cpu_op", Origin::op},
    {"operator", Origin::op},
    {"op", Origin::op},
    {"node", Origin::op},
    {"user_annotation", Origin::annotation},
    {"python_function", Origin::python_frame},
    {"session", Origin::framework},
    {"input", Origin::input},
    {"kernel", Origin::kernel},
    {"gpu_kernel", Origin::kernel},
    {"mtia_ccp_events", Origin::kernel},
    {"memcpy", Origin::copy},
    {"gpu_memcpy", Origin::copy},
    {"memset", Origin::memset},
    {"gpu_memset", Origin::memset},
    {"*_runtime", Origin::device_call},
    {"*_driver", Origin::device_call},
    {"gpu_user_annotation", Origin::not_work},
    {"cuda_sync", Origin::not_work},
    {"overhead", Origin::not_work},
    {"cuda_profiler_range", Origin::not_work},
};

/// XLA's collective ops, on the host or on a device.
inline constexpr NamePattern xla_collectives[] = {
    "all-reduce*",
    "all-gather*",
    "reduce-scatter*",
    "all-to-all*",
    "collective-permute*",
    "collective-broadcast*",
    // JAX names them after its own primitives.
    "psum*",
    "pmax*",
    "pmin*",
    "ppermute*",
    "all_gather*",
    "all_to_all*",
    "reduce_scatter*",
};

/// Names that mean the same on an op, an annotation or any other range on the host.
inline constexpr NameRule<Category> host_ranges[] = {
    {"enumerate(DataLoader)#*", Category::input},
    {"enumerate(DataPipe)#*", Category::input},
    {"IteratorGetNext*", Category::input},
    {"layer: *", Category::group},
    {"nccl:*", Category::collective},
    {"rccl:*", Category::collective},
    {"gloo:*", Category::collective},
    {"mpi:*", Category::collective},
    {"xccl:*", Category::collective},
    {"ucc:*", Category::collective},
    {"c10d::*", Category::collective},
    {"_c10d_functional::*", Category::collective},
    {"record_param_comms*", Category::collective},
    {"aten::copy_", Category::transfer},
    {"aten::to", Category::transfer},
    {"aten::_to_copy", Category::transfer},
    {"aten::_copy_from", Category::transfer},
    {"aten::item", Category::transfer},
    {"aten::_local_scalar_dense", Category::transfer},
    {"*(dynamo_timed)", Category::compile},
    {"entire_frame_compile", Category::compile},
    {"backend_compile", Category::compile},
    {"Optimizer.*", Category::group},
    {"Torch-Compiled Region*", Category::group},
    {"## Call CompiledFxGraph*", Category::group},
    {"forward", Category::group},
    {"DistributedDataParallel.forward", Category::group},
    {"DataParallel.forward", Category::group},
    {"CompiledFunction", Category::group},
    {"CompiledFunctionBackward", Category::group},
};

/// Ranges that users name themselves. Only the letters count, in lower case, so "dataload" also
/// matches "## data_load ##".
inline constexpr NameRule<Category> user_ranges[] = {
    {"dataload", Category::input},
    {"dataloader", Category::input},
    {"dataloading", Category::input},
    {"loaddata", Category::input},
    {"loadbatch", Category::input},
    {"nextbatch", Category::input},
    {"getbatch", Category::input},
    {"fetchbatch", Category::input},
    {"*dataloadernext", Category::input},
    {"forward", Category::group},
    {"backward", Category::group},
    {"optimizer", Category::group},
    {"optimizerstep", Category::group},
    {"step", Category::group},
    {"epoch", Category::group},
    {"trainstep", Category::group},
    {"trainingstep", Category::group},
    {"iteration", Category::group},
};

/// Events that ONNX Runtime lists among its ops, but which are its own work.
inline constexpr NamePattern op_bookkeeping[] = {
    "*_fence_before",
    "*_fence_after",
};

/// An op's name, or a TensorFlow op's type. Any other is `host_ops`.
inline constexpr NameRule<Category> op_types[] = {
    {"IteratorGetNext*", Category::input},
    {"QueueDequeue*", Category::input},
    {"Collective*", Category::collective},
    {"Nccl*", Category::collective},
    {"Horovod*", Category::collective},
    {"Memcpy*", Category::transfer},
};

/// Ops that only a thread of an input pipeline runs.
inline constexpr NamePattern pinning_ops[] = {
    "aten::pin_memory",
};

/// Python frames that only a thread of an input pipeline runs.
inline constexpr NamePattern pinning_frames[] = {
    "*pin_memory.py*",
};

/// Calls into a device's runtime or driver. Any other is `launch`.
inline constexpr NameRule<Category> device_calls[] = {
    {"*Synchronize*", Category::wait},
    {"*Memcpy*", Category::transfer},
    {"*MemPrefetch*", Category::transfer},
    {"*ModuleLoad*", Category::compile},
    {"*LibraryLoad*", Category::compile},
    {"*LinkComplete*", Category::compile},
    {"*GraphInstantiate*", Category::compile},
};

/// Whether a call in the `launch` row starts a kernel. Any other name does, because an XPlane
/// names a launch after its kernel.
inline constexpr NameRule<bool> launches_kernel[] = {
    {"*LaunchHostFunc*", false},
    {"*Launch*", true},
    {"cu*", false},
    {"__cu*", false},
    {"hip*", false},
    {"ze*", false},
    {"ur*", false},
    {"Mem*", false},
    {"INVALID*", false},
};

/// Kineto writes "file.py(12): f" and "<built-in function f>". XLA writes "$file.py:12 f" and
/// "$module f". Any other frame is `python`.
inline constexpr NameRule<Category> python_frames[] = {
    {"*dataloader.py* __next__", Category::input},
    {"*function sleep>*", Category::wait},
    {"*method acquire of _thread*", Category::wait},
    {"*method poll of select*", Category::wait},
    {"*$time sleep", Category::wait},
    {"* block_until_ready", Category::wait},
    {"* try_to_block", Category::wait},
    {"*> acquire", Category::wait},
    {"* backend_compile", Category::compile},
    {"* backend_compile_and_load", Category::compile},
    {"* trace_to_jaxpr_dynamic", Category::compile},
    {"* trace_to_jaxpr", Category::compile},
    {"* lower_sharding_computation", Category::compile},
    {"* compile_or_get_cached", Category::compile},
    {"*: _compile_inner", Category::compile},
    {"* trace_function", Category::compile},
    // These spend their time in the profiler's compiled code, which records no event.
    {"* start_trace", Category::framework},
    {"* stop_trace", Category::framework},
    {"nn.Module: *", Category::group},
    {"<built-in * of Tensor *", Category::framework},
    {"<built-in * of type *", Category::framework},
    {"<built-in * of PyCapsule *", Category::framework},
    {"<built-in * of torch.*", Category::framework},
    // The interpreter's own built-in functions.
    {"<built-in * of dict *", Category::python},
    {"<built-in * of list *", Category::python},
    {"<built-in * of str *", Category::python},
    {"<built-in * of set *", Category::python},
    {"<built-in * of tuple *", Category::python},
    {"<built-in * len>", Category::python},
    {"<built-in * isinstance>", Category::python},
    {"<built-in * getattr>", Category::python},
    {"<built-in * hasattr>", Category::python},
    {"<built-in * setattr>", Category::python},
    {"<built-in * next>", Category::python},
    {"<built-in * iter>", Category::python},
    {"<built-in * min>", Category::python},
    {"<built-in * max>", Category::python},
    {"<built-in * hash>", Category::python},
    {"<built-in * id>", Category::python},
    {"<built-in * any>", Category::python},
    {"<built-in * all>", Category::python},
    {"<built-in * sorted>", Category::python},
    {"<built-in *", Category::other_code},
};

/// Whether to drop a host event of TensorFlow or XLA. Their own summaries also leave out this
/// bookkeeping by tf.data and by XLA's executor.
inline constexpr NameRule<bool> trace_me_dropped[] = {
    {"end: *", true},
    // Within an op, while threads that record nothing do the rest of its work.
    {"SlinkyThreadPool::Await", true},
    // A name with a space is the user's.
    {"* *", false},
    {"*Produce", true},
    {"*Consume", true},
};

/// The stages of a tf.data pipeline, which are `host_ops`.
inline constexpr NamePattern trace_me_stages[] = {
    "Iterator::*",
};

/// Other host events of TensorFlow and XLA. Any other is the user's annotation, a `group`.
inline constexpr NameRule<Category> trace_me[] = {
    {"*::Compile*", Category::compile},
    {"*XlaCompiler::*", Category::compile},
    {"*::RunHloPasses*", Category::compile},
    {"*::RunBackend*", Category::compile},
    {"backend_compile*", Category::compile},
    {"trace_to_jaxpr*", Category::compile},
    {"lower_sharding_computation*", Category::compile},
    {"*(wait for completion)*", Category::wait},
    {"*BlockUntilReady*", Category::wait},
    {"*BlockHostUntil*", Category::wait},
    {"*::Await*", Category::wait},
    {"np.asarray(jax.Array)*", Category::wait},  // any copy has an event of its own
    {"*BufferFromHost*", Category::transfer},
    {"*::ToLiteral*", Category::transfer},
    {"*TransferLiteral*", Category::transfer},
    {"*TransferToDevice*", Category::transfer},
    {"DevicePut*", Category::transfer},
    {"BatchedDevicePut*", Category::transfer},
    {"*::*", Category::framework},
    {"*XLA GPU module*", Category::framework},
    {"Eager*", Category::framework},
    {"TFE_*", Category::framework},
    {"Executor*", Category::framework},
    {"FunctionRun*", Category::framework},
    {"PjitFunction*", Category::framework},
    {"SessionRun*", Category::framework},
    {"ValidateInputType*", Category::framework},
    {"ParseArguments*", Category::framework},
    {"Handle input*", Category::framework},
    {"Wait for donation holds", Category::framework},
    {"Wait for usage holds", Category::framework},
    {"AllocateOutputBuffers*", Category::framework},
};

/// Work on a device whose kind the file does not state, in lower case. Any other is a kernel.
inline constexpr NameRule<Origin> device_work[] = {
    {"memset*", Origin::memset},
    {"memcpy*", Origin::copy},
};

/// A kernel's name, in lower case. Any other is `device_ops`.
inline constexpr NameRule<Category> kernels[] = {
    {"*nccl*", Category::collective},
    {"*rccl*", Category::collective},
    {"*msccl*", Category::collective},
    {"*oneccl*", Category::collective},
    {"*cross_device_reduce*", Category::collective},
};

/// The last part of a TF1 process name such as "/gpu:0/stream:12 Compute". Any other, such as
/// "gpu:0", holds the host's side of the ops.
inline constexpr NameRule<LaneKind> tf1_device_lanes[] = {
    {"stream:all", LaneKind::device_summary},
    {"memcpy", LaneKind::device_summary},
    {"stream:*", LaneKind::stream},
    {"memcpy*", LaneKind::stream},
};

/// Whether a process or a plane is an accelerator.
inline constexpr NameRule<bool> is_device[] = {
    {"*/device:CPU*", false},
    {"*/device:*", true},
};

/// The lines of a device. Any other is a `device_summary`.
inline constexpr NameRule<LaneKind> device_lanes[] = {
    {"Stream #*", LaneKind::stream},
    {"Steps", LaneKind::device_steps},
    {"*Name Scope*", LaneKind::derived},
    {"*Modules*", LaneKind::derived},
    {"*Source*", LaneKind::derived},
    {"*Launch Stats*", LaneKind::derived},
    {"*TraceMe*", LaneKind::derived},
    {"*TensorFlow Ops*", LaneKind::derived},
    {"*Framework Ops*", LaneKind::derived},
    {"*Async*", LaneKind::derived},
};

/// The threads of a host. Any other is `host`.
inline constexpr NameRule<LaneKind> host_lanes[] = {
    {"*tf_data_iterator_get_next*", LaneKind::host},
    {"*tf_data_*", LaneKind::pipeline},
    {"*pt_data_*", LaneKind::pipeline},
};
// clang-format on

}  // namespace stepbench::formats::rules
