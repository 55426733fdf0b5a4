#include "stepbench/tracers/formats/samples_json.hpp"

#include "stepbench/trace/samples.hpp"
#include "stepbench/tracers/formats/header_tables.hpp"

namespace stepbench::formats {
namespace {

bool read_member(JsonCursor& cursor, std::string_view key, StackReader& stacks, Samples& samples) {
  if (key == "sites") {
    return read_table(cursor, 3, [&](const TableRow& row) {
      const auto category = category_named(row[2].raw);
      require_sound_table(category == Category::python || category == Category::framework ||
                          category == Category::transfer || category == Category::other_code);
      samples.sites.push_back({unescape(row[0]), unescape(row[1]), *category});
    });
  }
  if (key == "code") {
    return read_table(cursor, 2, [&](const TableRow& row) {
      samples.code.push_back({time_in(row[0]), index_in(row[1], samples.sites.size())});
    });
  }
  if (key == "functions") return stacks.read_functions(cursor);
  if (key == "stacks") {
    return read_table(cursor, 1, [&](const TableRow& row) {
      samples.stacks.push_back({time_in(row[0]), stacks.read(std::span{row}.subspan(1))});
    });
  }
  if (key == "lines") {
    return read_table(cursor, 2, [&](const TableRow& row) {
      samples.stacks[index_in(row[0], samples.stacks.size())].line =
          stacks.read(std::span{row}.subspan(1));
    });
  }
  JsonText text;
  require_sound_table(cursor.value(text));
  constexpr Ns longest_period_ns = 10'000'000'000;
  if (key == "thread") samples.thread_id = time_in(text);
  if (key == "period_ns") samples.period_ns = integer_in(text, 1, longest_period_ns);
  if (key == "cost_ns") samples.cost_ns = integer_in(text, 0, longest_period_ns);
  if (key == "refused") samples.refused = unescape(text);
  if (key == "interpreter") samples.interpreter = text.raw == "true";
  return true;
}

}  // namespace

void write_samples(const Trace& trace, Ns origin_ns, JsonWriter& json) {
  const Samples& samples = *trace.samples;
  if (origin_ns > max_time_ns) origin_ns = 0;  // a trace with nothing but samples has no origin
  json.begin_object().key("thread").integer(samples.thread_id);
  json.key("period_ns").integer(samples.period_ns).key("cost_ns").integer(samples.cost_ns);
  json.key("refused").string(samples.refused).key("interpreter").boolean(samples.interpreter);
  write_table(json, "sites", samples.sites, [&](const CodeSite& site) {
    json.string(site.library).string(site.called_from).string(name_of(site.row));
  });
  write_table(json, "code", samples.code, [&](const Samples::Code& code) {
    json.integer(code.time_ns - origin_ns).integer(code.site);
  });
  std::vector<StackId> used;
  used.reserve(samples.stacks.size());
  std::vector<std::int64_t> with_lines;
  for (const Samples::Stack& sample : samples.stacks) {
    used.insert(used.end(), {sample.stack, sample.line});
    if (sample.line != empty_stack) with_lines.push_back(&sample - samples.stacks.data());
  }
  StackWriter stacks{trace.stacks, std::move(used), json};
  write_table(json, "stacks", samples.stacks, [&](const Samples::Stack& sample) {
    json.integer(sample.time_ns - origin_ns);
    stacks.write(sample.stack);
  });
  write_table(json, "lines", with_lines, [&](std::int64_t position) {
    json.integer(position);
    stacks.write(samples.stacks[position].line);
  });
  json.end();
}

void read_samples(JsonCursor& cursor, Trace& trace) {
  auto samples = std::make_shared<Samples>();
  StackReader stacks{trace.stacks};
  require_sound_table(cursor.object(
      [&](std::string_view key) { return read_member(cursor, key, stacks, *samples); }));
  require_sound_table(samples->period_ns > 0);
  trace.samples = std::move(samples);
}

}  // namespace stepbench::formats
