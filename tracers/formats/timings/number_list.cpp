#include <algorithm>
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/cells.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

bool is_number_list(std::string_view start) {
  if (json::opener(start) != '[') return false;
  const std::string_view elements = start.substr(start.find('[') + 1);
  const std::size_t end = std::min(elements.find(']'), elements.size() - 1);
  return elements.find_first_of("{[") == std::string_view::npos &&
         elements.find_first_of("0123456789", end + 1) == std::string_view::npos &&
         elements.find_first_of("0123456789") != std::string_view::npos;
}

std::vector<Timings> read_number_list(const json::Json& list, const TimingsOptions& options) {
  if (!options.ns_per_unit) throw InputError(std::string{timings::no_unit_message});
  return {{.times_ns = timings::times_of(list, *options.ns_per_unit)}};
}

}  // namespace

Reader number_list_reader() {
  return {.kind = FileKind::timings,
          .description = "a JSON list of numbers",
          .recognises = is_number_list,
          .read_timings = timings::from_json<read_number_list>};
}

}  // namespace stepbench::formats
