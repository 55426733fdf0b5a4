#include "stepbench/tracers/formats/costs_json.hpp"

#include "stepbench/tracers/formats/header_tables.hpp"

namespace stepbench::formats {

void write_costs(const Trace& trace, JsonWriter& json) {
  write_table(json, "costs", trace.costs, [&](const EventCost& cost) {
    json.string(trace.names[cost.tracer]).integer(cost.inside_ns).integer(cost.outside_ns);
    for (const NameId name : cost.names) json.string(trace.names[name]);
  });
}

void read_costs(JsonCursor& cursor, Trace& trace) {
  constexpr Ns dearest_ns = 1'000'000'000;
  trace.costs.clear();
  require_sound_table(read_table(cursor, 3, [&](const TableRow& row) {
    EventCost& cost = trace.costs.emplace_back(EventCost{name_in(row[0], trace.names),
                                                         integer_in(row[1], 0, dearest_ns),
                                                         integer_in(row[2], 0, dearest_ns)});
    for (const JsonText& cell : std::span{row}.subspan(3))
      cost.names.push_back(name_in(cell, trace.names));
  }));
}

}  // namespace stepbench::formats
