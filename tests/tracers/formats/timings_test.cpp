#include "stepbench/tracers/formats/timings/timings.hpp"

#include <random>

#include "stepbench/support/errors.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

TEST_CASE("the same times are read from each way of saving them") {
  const std::string text = GENERATE(
      as<std::string>{}, "ns\n1500000\n2250000\n1234500000\n",
      "# from the log\r\n1.5 ms\r\n\r\n2250us\r\n1.2345s",
      "step,time_ms,loss\n0,1.5,0.9\n1,2.25,0.8\n2,\"1,234.5\",0.7\n",
      "Run of 2024\n\nStep;Zeit "
      "(ms);Loss\n1;1,5;0,9\n2;2,25;0,8\n3;1.234,5;0,7\n;;\nTotal;1.238,25;\n",
      "sep=;\nduration [µs];host\n1 500;a\n2 250;a\nNA;a\n1 234 500;\"b;\"\"c\"\"\"\n",
      "step\ttime\n\tms\n1\t1.5\n2\t2.25\n3\t1234.5\n", "time (ms)\r1,5\r2,25\r1234,5\r",
      "  i  elapsed_s\n  1  1.5e-3\n  2  0.00225\n  3  1.2345\n",
      "run,took,lr\n0,0 days 00:00:00.0015,1\n1,0:00:00.00225,1\n2,00:01.2345,1\n",
      "step 0: 1.5 ms, loss 0.9\nstep 1: 2250us/step, loss 0.8\nstep 2: 1.2345 s, loss 0.7\n",
      "time [\xB5s]\n1\xA0"
      "500\n2\xA0"
      "250\n1\xA0"
      "234\xA0"
      "500\n",
      "TIME（ΜS）\n1500\n2250\n1234500\n",
      "ms,note\n1.5,\"two\nlines\"\n2.25,a\ttab\n1234.5,5\" disk\n",
      R"({"format": 1, "metrics": {"benchmarks": 1}, "warmup": {"samples_ns": [1500000]},
          "samples_ns": [2250000, 1234500000]})",
      R"({"results": [{"command": "x", "times": [0.0015, 0.00225, 1.2345]}]})",
      R"({"benchmarks": [{"name": "b", "real_time": 1.5, "time_unit": "ms", "rate": NaN},
          {"name": "b", "real_time": 2.25, "time_unit": "ms"}, {"name": "b", "real_time": 1234.5, "time_unit": "ms"},
          {"name": "b_mean", "run_name": "b", "aggregate_name": "mean", "real_time": 412, "time_unit": "ms"}]})");
  INFO(text);
  const std::vector<double> times = parse_timings(text).at(0).times_ns;
  REQUIRE(times.size() == 3);
  CHECK(times[0] == Approx(1.5e6));
  CHECK(times[1] == Approx(2.25e6));
  CHECK(times[2] == Approx(1234.5e6));
}

TEST_CASE("numbers with no unit are refused until one is given") {
  const std::string text =
      GENERATE(as<std::string>{}, "15\n22\n12345\n", "15, 22, 12345", ",0\n0,15\n1,22\n2,12345\n",
               "0\n15.0\n22.0\n1.2345e4\n", "step,time\n0,15\n1,22\n2,12345\n", "[15, 22, 12345]");
  INFO(text);
  CHECK_THROWS_WITH(parse_timings(text), MENTIONS("--unit"));
  CHECK(parse_timings(text, {.ns_per_unit = 1000}).at(0).times_ns ==
        std::vector<double>{15e3, 22e3, 12345e3});
}

TEST_CASE("what is ambiguous or wrong is refused, with the line and the remedy") {
  CHECK_THROWS_WITH(parse_timings("1,234\n5,678\n"), MENTIONS("--decimal"));
  CHECK(parse_timings("1,234\n5,678\n", {.ns_per_unit = 1, .decimal = '.'}).at(0).times_ns[0] ==
        1234);
  CHECK_THROWS_WITH(parse_timings("a,b\n5.5,6.5\n7.5,3.5\n"), MENTIONS("--column"));
  CHECK(parse_timings("a,b\n5.5,6.5\n7.5,3.5\n", {.ns_per_unit = 1, .column = "b"})
            .at(0)
            .times_ns[1] == 3.5);
  CHECK_THROWS_WITH(parse_timings("1\n2\nthree\n4\n"), MENTIONS("line 3"));
  CHECK_THROWS_WITH(parse_timings("# a\r\nms,b\r\n1,\"x\r\ny\"\r\n3,z\r\nfour,z\r\n"),
                    MENTIONS("line 6"));
  CHECK_THROWS_WITH(parse_timings(R"([{"ph": "X"}])"), MENTIONS("bench analyze"));
  CHECK_THROWS_WITH(parse_timings("1\n-2\n"), MENTIONS("negative"));
  CHECK_THROWS_WITH(parse_timings("1ms\n2\n"), MENTIONS("--unit"));
  CHECK_THROWS_WITH(parse_timings("time\n"), MENTIONS("no times"));
}

TEST_CASE("random text gives times or an input error") {
  constexpr std::string_view alphabet = "0123456789012345,,;..\n\n\n\r\t \"#-ems[]{}:/";
  std::mt19937 random{3};
  int read = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(random() % 24, ' ');
    for (char& letter : text) letter = alphabet[random() % alphabet.size()];
    try {
      INFO(text);
      const auto all = parse_timings(text, {.ns_per_unit = 1});
      REQUIRE(all.at(0).times_ns.at(0) >= 0);
      ++read;
    } catch (const InputError&) {
      continue;
    }
  }
  CHECK(read > 100);
}

TEST_CASE("timestamps, counters, rates and sums are not taken for times") {
  std::string exported = "Wall time,Step,Value\n";
  for (int i = 0; i < 9; ++i)
    exported += std::to_string(1'700'000'000 + i) + "," + std::to_string(100 * i) + ",7\n";
  CHECK(parse_timings(exported, {.ns_per_unit = 1}).at(0).name == "Value");
  CHECK(parse_timings("time,value\n23:59:58,7\n23:59:59,9\n00:00:01,8\n", {.ns_per_unit = 1})
            .at(0)
            .name == "value");
  CHECK_THROWS_WITH(parse_timings("step,it/s\n0,80\n1,79\n2,81\n"), MENTIONS("'it/s' is a rate"));
  CHECK_THROWS_WITH(parse_timings("duration,lr\nPT1S,0.1\nPT2S,0.1\n"), MENTIONS("'PT1S'"));
  CHECK(parse_timings("run,ms\n1,7\n2,9\n3,8\n4,7\nStd,1\np99,9\n").at(0).times_ns.size() == 4);
}

TEST_CASE("a Google Benchmark that failed is named, with its message") {
  const auto all = parse_timings(R"({"benchmarks": [{"name": "a", "real_time": 1},
      {"name": "b", "error_occurred": true, "error_message": "no file"}]})");
  CHECK(all.at(0).error.empty());
  CHECK(all.at(1).name == "b");
  CHECK(all.at(1).error == "no file");
}

TEST_CASE("hyperfine's failed runs are no times, and mark the benchmark as failed") {
  const auto all = parse_timings(
      R"({"results": [{"command": "x", "times": [2, 0.1, 3, 0.1], "exit_codes": [0, 9, 0, null]}]})");
  CHECK(all.at(0).times_ns == std::vector{2e9, 3e9});
  CHECK_THAT(all.at(0).error, MENTIONS("2 of 4 runs"));
}
