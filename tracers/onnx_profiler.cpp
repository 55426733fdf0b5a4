#include "stepbench/tracers/onnx_profiler.hpp"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

namespace stepbench {
namespace {

using protozero::pbf_writer;

// Field numbers are those of onnx.proto.
void add_float_value(pbf_writer& graph, protozero::pbf_tag_type field, const char* name) {
  pbf_writer value{graph, field};
  value.add_string(1, name);
  pbf_writer type{value, 2};
  pbf_writer tensor{type, 1};
  tensor.add_int32(1, 1);
  pbf_writer shape{tensor, 2};
  // The profiler writes out each shape, so its cost grows with the rank.
  for (int axis = 0; axis < 3; ++axis) pbf_writer{shape, 1}.add_int64(1, 2);
}

}  // namespace

std::string onnx_calibration_model(int nodes) {
  std::string bytes;
  pbf_writer model{bytes};
  model.add_int64(1, 8);                  // ir_version
  pbf_writer{model, 8}.add_int64(2, 17);  // opset_import
  {
    pbf_writer graph{model, 7};
    const auto value = [&](int place) {
      return place == 0 ? "x" : place == nodes ? "y" : "value_" + std::to_string(place);
    };
    for (int i = 0; i < nodes; ++i) {
      pbf_writer node{graph, 1};
      node.add_string(1, value(i));
      if (i % 2 == 0) node.add_string(1, "x");
      node.add_string(2, value(i + 1));
      node.add_string(3, "calibration/node_" + std::to_string(i));
      node.add_string(4, i % 2 == 0 ? "Add" : "Neg");
    }
    graph.add_string(2, "calibration");
    add_float_value(graph, 11, "x");
    add_float_value(graph, 12, "y");
  }
  return bytes;
}

void drop_steps_beyond_onnx_profile(Trace& live, const Trace& profile, Ns offset_ns) {
  constexpr std::size_t most_events = 1'000'000;
  if (profile.events.size() < most_events) return;
  const Ns last_ns = std::ranges::max(profile.events, {}, &Event::end_ns).end_ns + offset_ns;
  live.quality["steps_beyond_profiler_limit"] +=
      static_cast<std::int64_t>(std::erase_if(live.steps, [&](const Step& step) {
        return step.phase == Phase::traced && step.end_ns > last_ns;
      }));
}

}  // namespace stepbench
