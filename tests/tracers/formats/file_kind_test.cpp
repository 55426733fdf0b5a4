#include "stepbench/tracers/formats/file_kind.hpp"

#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"

using namespace stepbench;
using namespace stepbench::testing;

TEST_CASE("a file's content decides its kind, gzipped or not") {
  const std::string long_member = R"({"notes": ")" + std::string(600'000, 'x') + "\", ";
  const auto [content, kind] = GENERATE_COPY(table<std::string, FileKind>({
      {R"({"traceEvents": []})", FileKind::trace},
      {R"([{"ph": "X"}])", FileKind::trace},
      {long_member + R"("traceEvents": []})", FileKind::trace},
      {R"({"format": 1, "samples_ns": []})", FileKind::result},
      {"// kept\n" + long_member + R"("samples_ns" : []})", FileKind::result},
      {R"({"benchmarks": [{"samples_ns": 3}]})", FileKind::timings},
      {R"({"note": "samples_ns", "results": []})", FileKind::timings},
      {"[1, 2]", FileKind::timings},
      {"ms\n1\n", FileKind::timings},
      {R"({"lr": 0.1})", FileKind::unknown},
      {std::string{"PK\3\4\0", 5}, FileKind::unknown},
  }));
  INFO(content.substr(0, 60));
  const TempFolder folder;
  CHECK(kind_of_file(folder.write("plain", content)) == kind);
  CHECK(kind_of_file(folder.write("packed", gzipped(content))) == kind);
}
