#include "stepbench/tracers/formats/details_json.hpp"

#include "stepbench/tracers/formats/header_tables.hpp"

namespace stepbench::formats {

void write_details(const Trace& trace, Ns origin_ns, JsonWriter& json) {
  std::vector<StackId> used;
  used.reserve(trace.details.size());
  for (const OpDetail& detail : trace.details) used.push_back(detail.stack);
  StackWriter stacks{trace.stacks, std::move(used), json.begin_object()};
  write_table(json, "ops", trace.details, [&](const OpDetail& detail) {
    json.string(trace.names[detail.shapes]).string(trace.names[detail.types]);
    stacks.write(detail.stack);
  });
  // A row of these two tables starts with a position in `ops`.
  const auto having = [&](auto member) {
    std::vector<std::int64_t> positions;
    for (const OpDetail& detail : trace.details) {
      if (detail.*member) positions.push_back(&detail - trace.details.data());
    }
    return positions;
  };
  write_table(json, "scopes", having(&OpDetail::scope), [&](std::int64_t position) {
    json.integer(position).string(trace.names[*trace.details[position].scope]);
  });
  write_table(json, "work", having(&OpDetail::work), [&](std::int64_t position) {
    const CountedWork& work = *trace.details[position].work;
    json.integer(position).integer(work.flops).integer(work.bytes).boolean(work.matrix);
    json.string(name_of(work.type));
  });
  write_table(json, "overheads", trace.overheads, [&](const ProfilerOverhead& overhead) {
    json.string(trace.names[overhead.name]);
    json.integer(overhead.start_ns - origin_ns).integer(overhead.end_ns - overhead.start_ns);
  });
  json.end();
}

void read_details(JsonCursor& cursor, Trace& trace) {
  trace.details.clear();
  trace.overheads.clear();
  StackReader stacks{trace.stacks};
  const auto read_op = [&](const TableRow& row) {
    require_sound_table(trace.details.size() < max_op_details);
    trace.details.push_back({name_in(row[0], trace.names), name_in(row[1], trace.names),
                             stacks.read(std::span{row}.subspan(2))});
  };
  const auto detail_in = [&](const TableRow& row) -> OpDetail& {
    return trace.details[index_in(row[0], trace.details.size())];
  };
  const auto read_scope = [&](const TableRow& row) {
    detail_in(row).scope = name_in(row[1], trace.names);
  };
  const auto read_work = [&](const TableRow& row) {
    detail_in(row).work = {{integer_in(row[1], 0, max_time_ns), integer_in(row[2], 0, max_time_ns)},
                           row[3].raw == "true",
                           number_type_named(row[4].raw).value_or(NumberType::unknown)};
  };
  const auto read_overhead = [&](const TableRow& row) {
    const Ns start = time_in(row[1]);
    const Ns duration = integer_in(row[2], 0, max_duration_ns);
    trace.overheads.push_back({start, start + duration, name_in(row[0], trace.names)});
  };
  require_sound_table(cursor.object([&](std::string_view key) {
    if (key == "functions") return stacks.read_functions(cursor);
    if (key == "ops") return read_table(cursor, 2, read_op);
    if (key == "scopes") return read_table(cursor, 2, read_scope);
    if (key == "work") return read_table(cursor, 5, read_work);
    if (key == "overheads") return read_table(cursor, 3, read_overhead);
    return cursor.skip_value();
  }));
}

}  // namespace stepbench::formats
