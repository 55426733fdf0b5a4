#include "stepbench/tracers/formats/classify.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string>

#include "stepbench/support/text.hpp"

namespace stepbench::formats {
namespace {

using Words = std::initializer_list<std::string_view>;

bool has(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](auto word) { return text.find(word) != text.npos; });
}

bool starts(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](auto word) { return text.starts_with(word); });
}

bool ends(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](auto word) { return text.ends_with(word); });
}

bool is(std::string_view text, Words words) {
  return std::ranges::find(words, text) != words.end();
}

// "## data_load ##" gives "dataload".
std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name.substr(0, 200));
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
}

bool is_hlo_collective(std::string_view name) {
  return starts(name, {"all-reduce", "all-gather", "reduce-scatter", "all-to-all",
                       "collective-permute", "collective-broadcast"});
}

// Names that mean the same whichever kind of event carries them.
std::optional<Category> well_known(std::string_view name) {
  if (starts(name, {"enumerate(DataLoader)#", "enumerate(DataPipe)#", "IteratorGetNext"})) {
    return Category::input;
  }
  if (starts(name, {"nccl:", "rccl:", "gloo:", "mpi:", "xccl:", "ucc:", "c10d::",
                    "_c10d_functional::", "record_param_comms"}) ||
      is_hlo_collective(name)) {
    return Category::collective;
  }
  if (is(name, {"aten::copy_", "aten::to", "aten::_to_copy", "aten::_copy_from", "aten::item",
                "aten::_local_scalar_dense"})) {
    return Category::transfer;
  }
  if (ends(name, {"(dynamo_timed)"}) || is(name, {"entire_frame_compile", "backend_compile"})) {
    return Category::compile;
  }
  if (starts(name, {"Optimizer.", "Torch-Compiled Region", "## Call CompiledFxGraph"}) ||
      is(name, {"forward", "DistributedDataParallel.forward", "DataParallel.forward",
                "CompiledFunction", "CompiledFunctionBackward"})) {
    return Category::group;
  }
  return std::nullopt;
}

bool names_input(std::string_view name) {
  const std::string letters = letters_of(name);
  return is(letters, {"dataload", "dataloader", "dataloading", "loaddata", "loadbatch", "nextbatch",
                      "getbatch", "fetchbatch"}) ||
         ends(letters, {"dataloadernext"});
}

bool names_group(std::string_view name) {
  return is(letters_of(name), {"forward", "backward", "optimizer", "optimizerstep", "step", "epoch",
                               "trainstep", "trainingstep", "iteration"});
}

Category device_call(std::string_view name) {
  if (has(name, {"Synchronize"})) return Category::wait;
  if (has(name, {"Memcpy", "MemPrefetch"})) return Category::transfer;
  if (has(name, {"ModuleLoad", "LibraryLoad", "LinkComplete", "GraphInstantiate"})) {
    return Category::compile;
  }
  return Category::launch;
}

bool launches_kernel(std::string_view name) {
  if (has(name, {"Launch"})) return !has(name, {"LaunchHostFunc"});
  // An XPlane names a launch after its kernel.
  return !starts(name, {"cu", "hip", "ze", "ur", "Mem", "INVALID"});
}

// Kineto writes "file.py(12): f" and "<built-in function f>"; XLA "$file.py:12 f" and "$module f".
Category python_frame(std::string_view name) {
  if (has(name, {"dataloader.py"}) && ends(name, {" __next__"})) return Category::input;
  if (has(name, {"function sleep>", "method acquire of _thread", "method poll of select"}) ||
      ends(name, {"$time sleep", " block_until_ready", " try_to_block", "> acquire"})) {
    return Category::wait;
  }
  if (ends(name, {" backend_compile", " backend_compile_and_load", " trace_to_jaxpr_dynamic",
                  " trace_to_jaxpr", " lower_sharding_computation", " compile_or_get_cached",
                  ": _compile_inner", " trace_function"})) {
    return Category::compile;
  }
  // These spend their time in the profiler's compiled code, which raises no event of its own.
  if (ends(name, {" start_trace", " stop_trace"})) return Category::framework;
  if (starts(name, {"nn.Module: "})) return Category::group;
  if (!starts(name, {"<built-in "})) return Category::python;
  if (has(name, {" of Tensor ", " of type ", " of PyCapsule ", " of torch."})) {
    return Category::framework;
  }
  const bool of_interpreter =
      has(name, {" of dict ", " of list ", " of str ", " of set ", " of tuple "}) ||
      ends(name, {" len>", " isinstance>", " getattr>", " hasattr>", " setattr>", " next>",
                  " iter>", " min>", " max>", " hash>", " id>", " any>", " all>", " sorted>"});
  return of_interpreter ? Category::python : Category::other_code;
}

// The type in "scope/name:Type", or nothing for any other name.
std::string_view tf_op_type(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == 0 || colon >= name.size() - 1 || name.find(' ') != name.npos) return {};
  const std::string_view type = name.substr(colon + 1);
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool capital = type[0] == '_' || (type[0] >= 'A' && type[0] <= 'Z');
  return capital && std::ranges::all_of(type, in_word) ? type : std::string_view{};
}

Category tf_op(std::string_view type) {
  if (starts(type, {"IteratorGetNext", "QueueDequeue"})) return Category::input;
  if (starts(type, {"Collective", "Nccl", "Horovod"})) return Category::collective;
  if (starts(type, {"Memcpy"})) return Category::transfer;
  return Category::host_ops;
}

Meaning trace_me(std::string_view name) {
  if (starts(name, {"$"})) return {name, python_frame(name)};
  if (const std::string_view type = tf_op_type(name); !type.empty()) {
    return {name.substr(0, name.size() - type.size() - 1), tf_op(type)};
  }
  // tf.data's and the thunk executor's bookkeeping, which their own summaries leave out too.
  if (starts(name, {"end: "}) || (ends(name, {"Produce", "Consume"}) && !has(name, {" "}))) {
    return {.keep = false};
  }
  if (starts(name, {"Iterator::"})) return {name, Category::host_ops};
  if (names_input(name)) return {name, Category::input};
  if (has(name, {"::Compile", "XlaCompiler::", "::RunHloPasses", "::RunBackend"}) ||
      starts(name, {"backend_compile", "trace_to_jaxpr", "lower_sharding_computation"})) {
    return {name, Category::compile};
  }
  if (has(name, {"(wait for completion)", "BlockUntilReady", "BlockHostUntil", "::Await"})) {
    return {name, Category::wait};
  }
  if (has(name, {"BufferFromHost", "::ToLiteral", "TransferLiteral", "TransferToDevice"}) ||
      starts(name, {"np.asarray(jax.Array)", "DevicePut", "BatchedDevicePut"})) {
    return {name, Category::transfer};
  }
  const bool internal = has(name, {"::", "XLA GPU module"}) ||
                        starts(name, {"Eager", "TFE_", "Executor", "FunctionRun", "PjitFunction",
                                      "SessionRun", "ValidateInputType", "ParseArguments"});
  return {name, internal ? Category::framework : Category::group};
}

}  // namespace

Origin origin_of_category(std::string_view category) {
  const std::string cat = lower_case(category.substr(0, 100));
  if (is(cat, {"cpu_op", "operator", "op", "node"})) return Origin::op;
  if (cat == "user_annotation") return Origin::annotation;
  if (cat == "python_function") return Origin::python_frame;
  if (cat == "session") return Origin::framework;
  if (cat == "input") return Origin::input;
  if (is(cat, {"kernel", "gpu_kernel", "mtia_ccp_events"})) return Origin::kernel;
  if (is(cat, {"memcpy", "gpu_memcpy"})) return Origin::copy;
  if (is(cat, {"memset", "gpu_memset"})) return Origin::memset;
  if (category == "Runtime" || ends(cat, {"_runtime", "_driver"})) return Origin::device_call;
  if (category == "Trace" ||
      is(cat, {"gpu_user_annotation", "cuda_sync", "overhead", "cuda_profiler_range"})) {
    return Origin::not_work;
  }
  return Origin::unknown;
}

Meaning host_meaning(std::string_view name, Origin origin) {
  switch (origin) {
    case Origin::device_call: {
      const Category category = device_call(name);
      return {name, category, EventKind::span,
              category == Category::launch && launches_kernel(name)};
    }
    case Origin::python_frame:
      return {name, python_frame(name), EventKind::span, false, has(name, {"pin_memory.py"})};
    case Origin::framework:
      return {name, Category::framework};
    case Origin::compilation:
      return {name, Category::compile};
    case Origin::input:
      return {name, Category::input};
    case Origin::step_mark:
      return {name, Category::group};
    default:
      break;
  }
  if (const auto category = well_known(name); category && tf_op_type(name).empty()) {
    return {name, *category};
  }
  if (origin == Origin::trace_me) return trace_me(name);
  if (origin == Origin::op) {
    if (ends(name, {"_fence_before", "_fence_after"})) return {name, Category::framework};
    return {name, tf_op(name), EventKind::span, false, name == "aten::pin_memory"};
  }
  if (names_input(name)) return {name, Category::input};
  const bool groups = origin == Origin::annotation || names_group(name);
  return {name, groups ? Category::group : Category::host_ops};
}

Meaning device_meaning(std::string_view name, Origin origin) {
  const std::string start = lower_case(name.substr(0, 120));
  if (origin != Origin::kernel) {
    if (origin == Origin::memset || (origin != Origin::copy && starts(start, {"memset"}))) {
      return {name, Category::device_ops, EventKind::memset};
    }
    if (origin == Origin::copy || starts(start, {"memcpy"})) {
      return {name, Category::transfer, EventKind::copy};
    }
  }
  const bool collective = is_hlo_collective(start) ||
                          has(start, {"nccl", "rccl", "msccl", "oneccl", "cross_device_reduce"});
  return {name, collective ? Category::collective : Category::device_ops, EventKind::kernel};
}

LaneMeaning lane_meaning(std::string_view process, std::string_view thread) {
  // TF1: "/gpu:0/stream:12 Compute". Its "/job:…/gpu:0 Compute" is the host's side of an op.
  if (ends(process, {" Compute"})) {
    process.remove_suffix(std::string_view{" Compute"}.size());
    const std::size_t slash = process.rfind('/');
    const std::string_view last = process.substr(slash + 1);
    if (slash == process.npos || !starts(last, {"stream:", "memcpy"})) return {};
    const bool summary = is(last, {"stream:all", "memcpy"});
    return {summary ? LaneKind::device_summary : LaneKind::stream, process.substr(0, slash), last};
  }
  if (has(process, {"/device:"}) && !has(process, {"/device:CPU"})) {
    const bool derived = has(thread, {"Name Scope", "Modules", "Source", "Launch Stats", "TraceMe",
                                      "TensorFlow Ops", "Framework Ops", "Async"});
    const LaneKind kind = starts(thread, {"Stream #"}) ? LaneKind::stream
                          : thread == "Steps"          ? LaneKind::device_steps
                          : derived                    ? LaneKind::derived
                                                       : LaneKind::device_summary;
    return {kind, process, thread};
  }
  const bool pipeline =
      (has(thread, {"tf_data_", "pt_data_"})) && !has(thread, {"tf_data_iterator_get_next"});
  return {pipeline ? LaneKind::pipeline : LaneKind::host};
}

}  // namespace stepbench::formats
