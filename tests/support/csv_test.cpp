#include "stepbench/support/csv.hpp"

#include <random>

#include "tests/testing/catch.hpp"

using namespace stepbench;
using Cells = std::vector<std::string>;

TEST_CASE("any cells that are written as CSV read back the same") {
  constexpr std::string_view alphabet = "ab,;\"\n";
  std::mt19937 random{4};
  for (int trial = 0; trial < 2000; ++trial) {
    Cells cells(2 + random() % 3);
    std::string file;
    for (std::string& cell : cells) {
      cell.resize(random() % 6);
      for (char& letter : cell) letter = alphabet[random() % alphabet.size()];
      file += csv_cell(cell) + (&cell == &cells.back() ? "\r\nnext" : ",");
    }
    INFO(file);
    std::string_view rest = file;
    REQUIRE(take_csv_record(rest, ',') == cells);
    REQUIRE(rest == "next");
  }
}

TEST_CASE("a stray quote does not swallow the cells or lines after it") {
  const std::string cell = GENERATE(as<std::string>{}, "5\" disk", "\"open", "\"a\" b");
  const std::string file = cell + ",1\n2,c\n";
  std::string_view rest = file;
  CHECK(take_csv_record(rest, ',') == Cells{cell, "1"});
  CHECK(take_csv_record(rest, ',') == Cells{"2", "c"});
}

TEST_CASE("a run of blanks is one separator") {
  std::string_view line = "  a \t \"b c\"  d ";
  CHECK(take_csv_record(line, ' ') == Cells{"a", "b c", "d"});
}
