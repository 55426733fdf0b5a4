#include <random>
#include <sstream>
#include <stepbench/stepbench.hpp>

#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"

using namespace stepbench;
using testing::TempFolder;

namespace {

Result small_result() {
  Result result = run({.warmup = 2, .iters = 8, .name = "a \"name\"\n<b>|\x1b[31m"},
                      [] { const Span span{"op \xff"}; });
  result.metrics = {{"loss", std::nan("")}};
  return result;
}

std::string json_of(const Result& result) {
  std::ostringstream out;
  write_json(result, out);
  return out.str();
}

}  // namespace

TEST_CASE("a result reads back as it was written") {
  Result result = small_result();
  result.arms = {result};
  result.latency.emplace().service = result.stats;
  const std::string written = json_of(result);
  CHECK(json_of(result_from_json(written)) == written);
}

TEST_CASE("a damaged result is read or refused, and a newer format is named") {
  const std::string sound = json_of(small_result());
  std::mt19937 random{1};
  for (int trial = 0; trial < 30; ++trial) {
    REQUIRE_THROWS_AS(result_from_json(sound.substr(0, random() % (sound.size() - 2))), InputError);
  }
  CHECK_THROWS_WITH(result_from_json(R"({"format": 2, "samples_ns": []})"), MENTIONS("format 2"));
  CHECK_THROWS_WITH(result_from_json(R"({"format": 1, "samples_ns": [], "stats": {"n": "x"}})"),
                    MENTIONS("stats: n:"));
  CHECK_THROWS_WITH(result_from_json(std::string(100'000, '[')), MENTIONS("nested"));
}

TEST_CASE("an earlier run is replaced only when asked") {
  const TempFolder folder;
  Result result = small_result();
  RunFolder late{folder.path()};
  save(result, folder.path());
  result.name = "second";
  CHECK_THROWS_WITH(save(result, folder.path()), MENTIONS("earlier run"));
  late.save(result);
  CHECK(load(folder.path()).name != "second");
  CHECK(load(late.path()).name == "second");
  save(result, folder.path(), true);
  CHECK(load(folder.path()).name == "second");
}

TEST_CASE("names stay text on a terminal and in Markdown") {
  const Result result = small_result();
  std::ostringstream out;
  out << result;
  CHECK(out.str().find('\x1b') == std::string::npos);
  out.str("");
  write_markdown(result, out);
  CHECK_THAT(out.str(), MENTIONS("&lt;b&gt;\\|"));
}
