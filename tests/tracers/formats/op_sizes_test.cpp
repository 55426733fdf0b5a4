#include "stepbench/tracers/formats/op_sizes.hpp"

#include <protozero/pbf_writer.hpp>
#include <random>

#include "stepbench/tracers/formats/hlo_module.hpp"
#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

constexpr std::string_view convolution_args =
    R"({"Input type": ["float", "float", "", "ScalarList", "ScalarList", "ScalarList", "Scalar", "ScalarList", "Scalar"], )"
    R"("Input Dims": [[2, 3, 224, 224], [64, 3, 7, 7], [], [], [], [], [], [], []], )"
    R"("Concrete Inputs": ["", "", "", "[2, 2]", "[3, 3]", "[1, 1]", "False", "[0, 0]", "1"]})";

// A 32×64 by 64×8 product, in the fields of OpenXLA's hlo.proto.
std::string hlo_with_a_product() {
  std::string bytes;
  protozero::pbf_writer proto{bytes};
  protozero::pbf_writer module{proto, 1};
  protozero::pbf_writer computation{module, 3};
  const std::array<std::array<std::int64_t, 2>, 3> shapes{{{32, 64}, {64, 8}, {32, 8}}};
  for (std::int64_t id = 0; id < 3; ++id) {
    protozero::pbf_writer instruction{computation, 2};
    instruction.add_string(1, id == 2 ? "dot.2" : "p");
    instruction.add_string(2, id == 2 ? "dot" : "parameter");
    instruction.add_int64(35, id);
    protozero::pbf_writer shape{instruction, 3};
    shape.add_int64(2, 11);
    shape.add_packed_int64(3, shapes.at(id).begin(), shapes.at(id).end());
    shape.commit();
    if (id < 2) continue;
    for (const int operand : {0, 1}) instruction.add_int64(36, operand);
    protozero::pbf_writer{instruction, 7}.add_string(2, "jit(f)/dense/dot_general");
    protozero::pbf_writer{instruction, 30}.add_int64(1, 1);
  }
  computation.commit();
  module.commit();
  return bytes;
}

bool is_sound(const std::optional<CountedWork>& work) {
  return !work || (work->flops >= 0 && work->bytes >= 0);
}

}  // namespace

TEST_CASE("a convolution is counted only where its strides were recorded") {
  const CountedWork work = formats::inferred_work("aten::convolution", convolution_args).value();
  CHECK(work.flops == std::int64_t{2} * 2 * 64 * 112 * 112 * 3 * 49);
  CHECK(work.bytes == 4 * (2L * 3 * 224 * 224 + 64L * 3 * 49 + 2L * 64 * 112 * 112));
  const std::string older =
      std::string{convolution_args.substr(0, convolution_args.find(", \"Concrete"))} + "}";
  CHECK_FALSE(formats::inferred_work("aten::convolution", older));
}

TEST_CASE("a compiled program gives each instruction its scope and its work") {
  const formats::HloOp op = formats::read_hlo_module(hlo_with_a_product()).at("dot.2");
  CHECK(op.scope == "jit(f)/dense/dot_general");
  CHECK(op.work.value().flops == 2L * 32 * 64 * 8);
  CHECK(op.work.value().bytes == 4 * (32L * 64 + 64L * 8 + 32L * 8));
}

TEST_CASE("randomly damaged shapes and programs give a sound count or none") {
  std::mt19937 random{5};
  const auto damaged = [&](std::string text, std::string_view letters) {
    for (unsigned i = random() % 4; i < 4; ++i)
      text[random() % text.size()] =
          letters.empty() ? static_cast<char>(random()) : letters[random() % letters.size()];
    return text;
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string args = damaged(std::string{convolution_args}, "[],-09e\" ");
    for (const char* op : {"aten::convolution", "aten::addmm", "aten::add_",
                           "aten::_scaled_dot_product_flash_attention_backward", "Conv"})
      REQUIRE(is_sound(formats::inferred_work(op, args)));
    REQUIRE(is_sound(formats::tensorflow_work(
        "a/b:MatMul", damaged("(float[4,144];float[144,4])", "[],;-09()"))));
    for (const auto& [name, op] : formats::read_hlo_module(damaged(hlo_with_a_product(), "")))
      REQUIRE(is_sound(op.work));
  }
}
