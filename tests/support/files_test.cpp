#include "tests/testing/files.hpp"

#include <ostream>

#include "stepbench/support/atomic_file.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using namespace stepbench::testing;

TEST_CASE("a write that fails leaves the old file, and nothing else") {
  const TempFolder folder;
  const auto file = folder.write("result.json", "old");
  CHECK_THROWS(write_atomically(file, [](std::ostream& out) {
    out << "half";
    throw Error("disk on fire");
  }));
  CHECK(read_bytes(file) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator{folder.path()}, {}) == 1);
  write_atomically(file, [](std::ostream& out) { out << "new"; });
  CHECK(read_bytes(file) == "new");
}

TEST_CASE("a text file may be gzipped under any name, but not cut or too large") {
  const TempFolder folder;
  const std::string text(5000, 'x');
  const std::string packed = gzipped(text);
  CHECK(read_text_file(folder.write("a.txt", packed), 5000) == text);
  CHECK_THROWS_WITH(read_text_file(folder.path() / "a.txt", 4999), MENTIONS("limit"));
  CHECK_THROWS_WITH(read_text_file(folder.write("b", packed.substr(0, packed.size() - 5)), 9999),
                    MENTIONS("cut short"));
  CHECK_THROWS_WITH(read_text_file(folder.path(), 10), MENTIONS("folder"));
}
