#include "stepbench/trace/stack_table.hpp"

#include "tests/testing/catch.hpp"

using namespace stepbench;

TEST_CASE("equal frames and stacks get one id, and different ones do not") {
  StackTable table;
  const FrameId outer = table.add_frame({"main", "a.py", 1});
  const FrameId inner = table.add_frame({"main", "a.py", 2});
  CHECK(table.add_frame({std::string{"main"}, "a.py", 1}) == outer);
  CHECK(table.frame_count() == 2);
  const std::vector frames{inner, inner, outer};
  const StackId stack = table.add_stack(frames);
  CHECK(table.add_stack(frames) == stack);
  CHECK(table.add_stack(std::vector{outer, inner, inner}) != stack);
  CHECK(table.frames_of(stack) == frames);
  CHECK(table.add_stack({}) == empty_stack);
}

TEST_CASE("a table that is added to another shares what both hold") {
  StackTable from;
  const StackId stack = from.add_stack(std::vector{from.add_frame({"g"}), from.add_frame({"f"})});
  StackTable into;
  into.add_stack(std::vector{into.add_frame({"other"})});
  const FrameId shared = into.add_frame({"f"});
  const std::vector<FrameId> frames = into.frames_of(into.add_table(from).at(stack));
  REQUIRE(frames.size() == 2);
  CHECK(into.frame(frames[0]).name == "g");
  CHECK(frames[1] == shared);
}
