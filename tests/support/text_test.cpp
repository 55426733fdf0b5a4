#include "stepbench/support/text.hpp"

#include <random>

#include "stepbench/support/encoding.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;
using namespace std::chrono_literals;

TEST_CASE("an unknown name gets the nearest valid one") {
  CHECK_THAT(unknown_name("key", "itres", {"warmup", "iters", "out"}),
             MENTIONS("did you mean 'iters'"));
  CHECK_THAT(unknown_name("key", "x", {}), MENTIONS("none"));
}

TEST_CASE("control characters cannot reach a terminal") {
  CHECK(printable("a\x1b[2Jb\n") == "a\\x1b[2Jb\\x0a");
  CHECK(printable("\xc2\x9b") == "\\x9b");
  CHECK(printable("größe 層") == "größe 層");
}

TEST_CASE("any bytes become UTF-8 that needs no further repair") {
  CHECK(valid_utf8("\xed\xa0\x80") == "\uFFFD\uFFFD\uFFFD");
  std::mt19937 random{1};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string once = valid_utf8(bytes);
    REQUIRE(valid_utf8(once) == once);
    REQUIRE(once.size() >= bytes.size());
  }
}

TEST_CASE("text is read from UTF-8, UTF-16, UTF-32 and Latin-1") {
  CHECK(decode_text("hµ") == "hµ");
  CHECK(decode_text("\xEF\xBB\xBFhµ") == "hµ");
  CHECK(decode_text({"\xFF\xFEh\0\xB5\0", 6}) == "hµ");
  CHECK(decode_text({"\xFE\xFF\0h\0\xB5", 6}) == "hµ");
  CHECK(decode_text({"\xFF\xFE\0\0\xB5\0\0\0", 8}) == "µ");
  CHECK(decode_text("h\xB5") == "hµ");
  CHECK(decode_text("").empty());
  CHECK(decode_text({"\xFF\xFEh\0i", 5}) == "h");
  CHECK_THROWS_WITH(decode_text({"\xFF\xFE\0\xDCh\0", 6}), MENTIONS("malformed"));
}

TEST_CASE("text is cut between characters, by bytes or by columns") {
  CHECK(leading_bytes("a層b", 3) == "a");
  CHECK(leading_bytes("a層b", 4) == "a層");
  CHECK(width_of("e\u0301層Ａ") == 5);
  CHECK(leading_columns("e\u0301層", 2) == "e\u0301");
  CHECK(shortened_to("層層層", 6) == "層層層");
  CHECK(shortened_to("層層層", 4) == "層…");
}

TEST_CASE("splitting keeps empty pieces, and trims each") {
  CHECK(split(" a ,,b,", ',') == std::vector<std::string>{"a", "", "b", ""});
  CHECK(split("", ',') == std::vector<std::string>{""});
  CHECK(join({"a", "", "b"}, ", ") == "a, , b");
  CHECK(trim(" \r\n").empty());
}

TEST_CASE("base64 is padded") {
  CHECK(base64("\xFF\xFE") == "//4=");
  CHECK(base64("step") == "c3RlcA==");
}

TEST_CASE("quantities are read with their units") {
  CHECK(parse_duration("1.5 ms") == 1500us);
  CHECK(parse_duration("2s") == 2s);
  CHECK(parse_bytes("64MiB") == 64 << 20);
  CHECK(parse_fraction("3%") == Approx(0.03));
  CHECK(parse_integer("1e6") == 1'000'000);
  CHECK_THROWS_AS(parse_duration(GENERATE("2", "-1s", "s", "1e30s", "nan s", "")), InputError);
  CHECK_THROWS_AS(parse_fraction("3"), InputError);
  CHECK_THROWS_AS(parse_integer("1.5"), InputError);
}

TEST_CASE("a printed duration reads back to within its last digit") {
  std::mt19937 random{2};
  for (int trial = 0; trial < 2000; ++trial) {
    const double ns = std::pow(10, 3 + static_cast<double>(random() % 9000) / 1000);
    REQUIRE(static_cast<double>(parse_duration(format_duration(ns)).count()) ==
            Approx(ns).epsilon(0.006));
  }
  CHECK(format_duration(999.7) == "1.00 µs");
  CHECK(format_count(-1234567) == "-1,234,567");
}
