#include <random>
#include <sstream>

#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"
#include "tests/testing/kineto_text.hpp"

using namespace stepbench;
using testing::KinetoText;

namespace {

std::vector<std::string> names_in(const Trace& trace) {
  std::vector<std::string> names;
  names.reserve(trace.events.size());
  for (const Event& event : trace.events) names.push_back(trace.names[event.name]);
  return names;
}

std::string between_two(std::string_view name) {
  return KinetoText{}.op("first", 10, 1).op(name, 20, 1).op("last", 30, 1).text();
}

std::string error_of(std::string_view text, const ReadOptions& options = {}) {
  try {
    parse_trace(text, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

bool mentions(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("timestamps keep every nanosecond, in any notation") {
  const auto [text, expected] = GENERATE(table<std::string, Ns>({
      {"1712195495505582.988", 1712195495505582988},
      {"1.712195495505582988e15", 1712195495505582988},
      {"\"12.5\"", 12500},
      {"1701.7949999999", 1701795},
      {"5E-4", 1},
      {"4e-5", 0},
      {"1e+2", 100000},
      {"-3.25", -3250},
  }));
  const Trace trace = parse_trace(R"([{"ph":"X","name":"a","dur":0.001,"ts":)" + text + "}]").trace;
  REQUIRE(trace.events.size() == 1);
  CHECK(trace.events[0].start_ns == expected);
  CHECK(trace.events[0].end_ns == expected + 1);
}

TEST_CASE("the base time counts even when it follows a broken last event") {
  const auto file = parse_trace(R"({"traceEvents": [{"ph":"X","name":"a","ts":1,"dur":1},
      {"ph":"X",name:}], "baseTimeNanoseconds": 1700000000000000001})");
  CHECK(file.trace.events.at(0).start_ns == 1700000000000001001);
  CHECK(file.trace.quality.at("skipped_events") == 1);
}

TEST_CASE("an unescaped name is kept as it was written, and its place is told") {
  const auto [name, counter] = GENERATE(table<std::string, std::string>({
      {R"(say "hi")", "repaired_quotes"},
      {R"({"name": "x", "id": 3}(1): f)", "repaired_quotes"},
      {R"(a"}(3): relu)", "repaired_quotes"},
      {R"(5" disk [)", "repaired_quotes"},
      {R"(C:\new\users\table.py)", "repaired_backslashes"},
      {R"(C:\temp\)", "repaired_backslashes"},
      {"two\nlines", "repaired_control_characters"},
  }));
  const TraceFile file = parse_trace(between_two(name));
  CHECK(names_in(file.trace) == std::vector<std::string>{"first", name, "last"});
  REQUIRE(file.source.repairs.size() == 1);
  CHECK(file.source.repairs[0].kind == counter);
  CHECK(file.source.repairs[0].line == 3);
}

TEST_CASE("escapes are resolved, and a lone surrogate becomes U+FFFD") {
  const TraceFile file = parse_trace(between_two(R"(\"\\\u00e9\u20ac\ud83d\ude00\ud800)"));
  CHECK(names_in(file.trace)[1] == "\"\\é€😀\xEF\xBF\xBD");
  CHECK(file.source.repairs.empty());
}

TEST_CASE("a byte lost anywhere in one event costs no other event") {
  const std::string text = between_two("middle");
  const std::size_t first = text.find(",\n") + 2;
  for (std::size_t at = first; at < text.find(",\n", first); ++at) {
    const auto names = names_in(parse_trace(std::string{text}.erase(at, 1)).trace);
    INFO("without byte " << at);
    CHECK(std::ranges::count(names, "first") == 1);
    CHECK(std::ranges::count(names, "last") == 1);
  }
}

TEST_CASE("a file cut at any byte gives exactly its complete events, or an error") {
  const std::string text = between_two("middle");
  for (std::size_t size = 0; size < text.size() - 1; ++size) {
    const std::string_view cut{text.data(), size};
    std::size_t complete = 0;
    for (auto at = cut.find("}}"); at != cut.npos; at = cut.find("}}", at + 2)) ++complete;
    INFO(size << " bytes");
    if (complete == 0) {
      CHECK_THROWS_AS(parse_trace(cut), InputError);
      continue;
    }
    const Trace trace = parse_trace(cut).trace;
    CHECK(trace.events.size() == complete);
    CHECK(trace.quality.at("cut_short") == 1);
  }
}

TEST_CASE("compressed data cut at any byte is never taken for a whole file") {
  const testing::TempFolder folder;
  const std::string zipped = testing::gzipped(between_two("middle"));
  int read = 0;
  for (std::size_t size = 1; size < zipped.size(); ++size) {
    try {
      const TraceFile file = read_trace_file(folder.write("part.gz", zipped.substr(0, size)));
      CHECK(!file.source.repairs.empty());
      ++read;
    } catch (const InputError& error) {
      CHECK(mentions(error.what(), size == 1 ? "not a trace" : "cut short"));
    }
  }
  CHECK(read > 10);
}

TEST_CASE("events and damage are read alike wherever the window's edge falls") {
  const testing::TempFolder folder;
  KinetoText kineto;
  constexpr int events = 6000;
  for (int i = 0; i < events; ++i) kineto.op(i % 2 == 0 ? R"(a "b" \u00e9)" : "plain", 10L * i, 5);
  const TraceFile file = read_trace_file(folder.write("long", kineto.text()));
  CHECK(file.trace.events.size() == events);
  CHECK(file.trace.names.size() == 2);
  CHECK(file.trace.quality.at("repaired_quotes") == events / 2);
  CHECK(file.source.repairs.size() == 5);
}

TEST_CASE("nesting, names and size have limits") {
  const std::string deep = R"([{"ph":"X","name":"a","ts":1,"dur":1},{"ph":"X","args":{"a":)" +
                           std::string(5000, '[') + std::string(5000, ']') + "}}]";
  CHECK(parse_trace(deep).trace.quality.at("skipped_deep_events") == 1);
  CHECK(mentions(error_of("{\"a\":" + std::string(5000, '[')), "128 deep"));

  const Trace trace = parse_trace(between_two(std::string(100'000, 'n'))).trace;
  CHECK(names_in(trace)[1].size() == 65'536);
  CHECK(trace.quality.at("truncated_names") == 1);
  CHECK(mentions(error_of(between_two("a"), {.max_bytes = 100}), "limit"));
}

TEST_CASE("what is not a trace is refused") {
  for (const char* text : {"hello", "{}", "[1, 2]", R"([{"a": 1}])", R"({"a": {"ph": "X"}})"}) {
    CHECK(mentions(error_of(text), "not a trace"));
  }
  CHECK(parse_trace(R"({"traceEvents": []})").trace.steps.empty());
}

TEST_CASE("begin and end events pair up on each thread, and strays are counted") {
  const Trace trace = parse_trace(R"([{"ph":"E","tid":1,"ts":0},
      {"ph":"B","name":"outer","tid":1,"ts":1}, {"ph":"B","name":"open","tid":2,"ts":2},
      {"ph":"B","name":"inner","tid":1,"ts":3}, {"ph":"E","tid":1,"ts":4},
      {"ph":"E","tid":1,"ts":9}])")
                          .trace;
  CHECK(names_in(trace) == std::vector<std::string>{"outer", "inner"});
  CHECK(trace.events[0].end_ns == 9000);
  CHECK(trace.quality.at("unmatched_ranges") == 2);
}

TEST_CASE("a byte-order mark or UTF-16 changes nothing") {
  std::string wide = "\xFF\xFE";
  for (const char letter : between_two("a")) wide += {letter, '\0'};
  CHECK(parse_trace(wide).trace.events.size() == 3);
  CHECK(parse_trace("\xEF\xBB\xBF" + between_two("a")).trace.events.size() == 3);
}

TEST_CASE("randomly damaged text gives a sound trace or an InputError") {
  KinetoText kineto;
  kineto.step(1, 0, 50).op("aten::mm", 1, 9).call("cudaLaunchKernel", 2, 3).device("gemm", 6, 20);
  std::ostringstream own;
  write_chrome_trace(parse_trace(kineto.text()).trace, own);
  constexpr std::string_view pieces = "\"\\{}[],:-e9 \n\xFFu";
  std::mt19937 random{1};
  int read = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = trial % 2 == 0 ? kineto.text() : own.str();
    for (auto edits = 1 + random() % 4; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 3,
                   pieces[random() % pieces.size()]);
    }
    try {
      const Trace trace = parse_trace(text).trace;
      REQUIRE(std::ranges::all_of(trace.events, [&](const Event& event) {
        const std::string& name = trace.names[event.name];
        return event.start_ns <= event.end_ns && event.track < trace.tracks.size() &&
               valid_utf8(name) == name;
      }));
      ++read;
    } catch (const InputError&) {
      continue;
    }
  }
  CHECK(read > 2700);
}
