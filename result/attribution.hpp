#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/breakdown.hpp"
#include "stepbench/support/fields.hpp"

// Views of one mean measured step by the parts of the user's program. See docs/attribution.md.
namespace stepbench {

struct NamedTime {
  std::string name{};
  double ns = 0;
};
STEPBENCH_FIELDS(NamedTime) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(ns, per_step);
}

/// One of the things that cost most. No instant counts for two of them.
struct Cost {
  std::string kind{};  ///< layer, stage, line, phase, op or row
  std::string name{};
  double ns = 0;
  std::string where{};  ///< a layer's type, and the line that has most of the time
};
STEPBENCH_FIELDS(Cost) {
  STEPBENCH_FIELD(kind, key);
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(ns, per_step);
  STEPBENCH_FIELD(where, first_set);
}

/// Its figures include those of the layers within it, except for `self_ns` and `calls`.
struct Layer {
  std::string path{};
  std::string type{};
  std::string folded{};  ///< the path with `*` for the number of a repeated block
  std::int64_t depth = 0;
  double forward_ns = 0;
  double backward_ns = 0;
  double self_ns = 0;
  std::optional<double> calls{};  ///< empty where only the names of its ops show the layer
  /// Of matrix products, forward and backward. Empty if it may have some, but none was counted.
  std::optional<double> flops{};
  std::optional<double> bytes{};
  std::string bound{};                   ///< compute or memory; empty without peaks
  std::string shapes{};                  ///< of the inputs in its first call
  std::vector<std::string> holds{};      ///< for a compiled region: its layers or its ops
  std::vector<std::string> uncounted{};  ///< its own ops that `flops` leaves out
};
STEPBENCH_FIELDS(Layer) {
  STEPBENCH_FIELD(path, key);
  STEPBENCH_FIELD(type, first_set);
  STEPBENCH_FIELD(folded, first);
  STEPBENCH_FIELD(depth, first);
  STEPBENCH_FIELD(forward_ns, per_step);
  STEPBENCH_FIELD(backward_ns, per_step);
  STEPBENCH_FIELD(self_ns, per_step);
  STEPBENCH_FIELD(calls, per_step);
  STEPBENCH_FIELD(flops, per_step);
  STEPBENCH_FIELD(bytes, per_step);
  STEPBENCH_FIELD(bound, first_set);
  STEPBENCH_FIELD(shapes, first_set);
  STEPBENCH_FIELD(holds, unite);
  STEPBENCH_FIELD(uncounted, unite);
}

/// A line of the user's own code. `ns` is the sum of the next four.
struct SourceLine {
  std::string file{};
  std::int64_t line = 0;
  std::string function{};
  double ns = 0;
  double python_ns = 0;  ///< running outside any op, in the interpreter or in compiled code
  double ops_ns = 0;
  double device_ns = 0;
  double wait_ns = 0;
  std::string sync{};  ///< the call by which it waits for a result, such as "item()"
  double sync_ns = 0;  ///< how long that call lasts; the work that it waits for is other lines'
};
STEPBENCH_FIELDS(SourceLine) {
  STEPBENCH_FIELD(file, key);
  STEPBENCH_FIELD(line, key);
  STEPBENCH_FIELD(function, key);
  STEPBENCH_FIELD(ns, per_step);
  STEPBENCH_FIELD(python_ns, per_step);
  STEPBENCH_FIELD(ops_ns, per_step);
  STEPBENCH_FIELD(device_ns, per_step);
  STEPBENCH_FIELD(wait_ns, per_step);
  STEPBENCH_FIELD(sync, first_set);
  STEPBENCH_FIELD(sync_ns, per_step);
}

/// "train.py:12"
inline std::string place_of(const SourceLine& line) {
  return line.file + ':' + std::to_string(line.line);
}

/// The `group` spans of one name, with the device work that they launched.
struct GroupTime {
  std::string name{};
  double ns = 0;
  double calls = 0;
  Breakdown breakdown_ns{};
};
STEPBENCH_FIELDS(GroupTime) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(ns, per_step);
  STEPBENCH_FIELD(calls, per_step);
  STEPBENCH_FIELD(breakdown_ns, per_step);
}

struct KernelTime {
  std::string name{};  ///< short
  std::string family{};
  double ns = 0;
  double calls = 0;
};
STEPBENCH_FIELDS(KernelTime) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(family, first);
  STEPBENCH_FIELD(ns, per_step);
  STEPBENCH_FIELD(calls, per_step);
}

/// The devices' work. Streams overlap, so it may add up to more than the step.
struct Kernels {
  std::vector<NamedTime> families{};
  std::vector<KernelTime> top{};
  double float32_gemm_ns = 0;  ///< without tensor cores
  double layout_ns = 0;        ///< in transposes between NCHW and NHWC
  double broadcast_ns = 0;     ///< in the broadcasts of DDP's forward pass
};
STEPBENCH_FIELDS(Kernels) {
  STEPBENCH_FIELD(families, each);
  STEPBENCH_FIELD(top, each);
  STEPBENCH_FIELD(float32_gemm_ns, per_step);
  STEPBENCH_FIELD(layout_ns, per_step);
  STEPBENCH_FIELD(broadcast_ns, per_step);
}

struct MemoryPeak {
  std::int64_t peak_bytes = 0;
  std::int64_t start_bytes = 0;  ///< at the start of the step that had the peak
  std::string of{};              ///< what was counted, such as "tensors on the host"
  std::string phase{};           ///< empty if memory hardly rises within a step
  std::optional<std::string> layer{};
};
STEPBENCH_FIELDS(MemoryPeak) {
  STEPBENCH_FIELD(peak_bytes, first);
  STEPBENCH_FIELD(start_bytes, first);
  STEPBENCH_FIELD(of, first);
  STEPBENCH_FIELD(phase, first);
  STEPBENCH_FIELD(layer, first);
}

/// Where the optimizer runs once in several steps.
struct Update {
  std::int64_t steps = 0;
  double ns = 0;  ///< of all those steps
};
STEPBENCH_FIELDS(Update) {
  STEPBENCH_FIELD(steps, first);
  STEPBENCH_FIELD(ns, per_step);
}

/// What a loop did outside its steps, such as an evaluation, until its window closed.
struct Aside {
  std::string name{};
  std::int64_t count = 0;
  double total_ns = 0;
};
STEPBENCH_FIELDS(Aside) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(total_ns, sum);
}

}  // namespace stepbench
