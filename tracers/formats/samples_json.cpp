#include "stepbench/tracers/formats/samples_json.hpp"

#include <algorithm>
#include <functional>

namespace stepbench::formats {
namespace {

using Row = std::vector<JsonText>;

void require(bool sound) {
  if (!sound) throw BadTrace("the samples in its header are damaged");
}

std::int64_t integer_in(const JsonText& text, std::int64_t least, std::int64_t most) {
  const auto number = scaled_integer(text.raw);
  require(number && *number >= least && *number <= most);
  return *number;
}

Ns time_in(const JsonText& text) { return integer_in(text, -max_time_ns, max_time_ns); }

template <class List>
std::uint32_t index_into(const List& list, const JsonText& text) {
  return static_cast<std::uint32_t>(integer_in(text, 0, std::ssize(list) - 1));
}

// An array of arrays of at least `width` plain values.
bool read_rows(JsonCursor& cursor, std::size_t width, const std::function<void(const Row&)>& take) {
  Row row;
  return cursor.array([&] {
    row.clear();
    require(
        cursor.array([&] { return cursor.value(row.emplace_back(), JsonCursor::Place::array); }));
    require(row.size() >= width);
    take(row);
    return true;
  });
}

bool read_member(JsonCursor& cursor, std::string_view key, Samples& samples) {
  if (key == "sites") {
    return read_rows(cursor, 3, [&](const Row& row) {
      const auto category = category_named(row[2].raw);
      require(category == Category::python || category == Category::framework ||
              category == Category::transfer || category == Category::other_code);
      samples.sites.push_back({unescape(row[0]), unescape(row[1]), *category});
    });
  }
  if (key == "code") {
    return read_rows(cursor, 2, [&](const Row& row) {
      samples.code.push_back({time_in(row[0]), index_into(samples.sites, row[1])});
    });
  }
  if (key == "functions") {
    return read_rows(cursor, 3, [&](const Row& row) {
      samples.functions.push_back({unescape(row[0]), unescape(row[1]), time_in(row[2])});
    });
  }
  if (key == "stacks") {
    return read_rows(cursor, 1, [&](const Row& row) {
      Samples::Stack stack{time_in(row[0])};
      for (std::size_t i = 1; i < row.size(); ++i)
        stack.functions.push_back(index_into(samples.functions, row[i]));
      samples.stacks.push_back(std::move(stack));
    });
  }
  JsonText text;
  require(cursor.value(text));
  constexpr Ns longest_period_ns = 10'000'000'000;
  if (key == "thread") samples.thread_id = time_in(text);
  if (key == "period_ns") samples.period_ns = integer_in(text, 1, longest_period_ns);
  if (key == "refused") samples.refused = unescape(text);
  if (key == "interpreter") samples.interpreter = text.raw == "true";
  return true;
}

}  // namespace

void write_samples(const Samples& samples, Ns origin_ns, JsonWriter& json) {
  if (origin_ns > max_time_ns) origin_ns = 0;  // a trace with nothing else in it has none
  const auto rows = [&](std::string_view key, const auto& items, auto write) {
    json.key(key).begin_array(true);
    for (const auto& item : items) {
      json.begin_array(true);
      write(item);
      json.end();
    }
    json.end();
  };
  json.begin_object()
      .key("thread")
      .integer(samples.thread_id)
      .key("period_ns")
      .integer(samples.period_ns);
  json.key("refused").string(samples.refused).key("interpreter").boolean(samples.interpreter);
  rows("sites", samples.sites, [&](const CodeSite& site) {
    json.string(site.library).string(site.called_from).string(name_of(site.row));
  });
  rows("code", samples.code, [&](const Samples::Code& code) {
    json.integer(code.time_ns - origin_ns).integer(code.site);
  });
  rows("functions", samples.functions, [&](const SourceFunction& function) {
    json.string(function.name).string(function.file).integer(function.line);
  });
  rows("stacks", samples.stacks, [&](const Samples::Stack& stack) {
    json.integer(stack.time_ns - origin_ns);
    for (const std::uint32_t function : stack.functions) json.integer(function);
  });
  json.end();
}

std::shared_ptr<const Samples> read_samples(JsonCursor& cursor) {
  auto samples = std::make_shared<Samples>();
  require(cursor.object([&](std::string_view key) { return read_member(cursor, key, *samples); }));
  require(samples->period_ns > 0);
  return samples;
}

}  // namespace stepbench::formats
