#include <bit>
#include <cstring>
#include <random>
#include <set>

#include "stepbench/support/errors.hpp"
#include "stepbench/workloads/mnist/dataset.hpp"
#include "stepbench/workloads/onnx/inputs.hpp"
#include "stepbench/workloads/onnx/npy.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/files.hpp"

using namespace stepbench;
using namespace stepbench::testing;
using namespace std::string_literals;

namespace {

std::string idx_images(char count) {
  return "\0\0\x08\x03\0\0\0"s + count + "\0\0\0\x1c\0\0\0\x1c"s +
         std::string(count * std::size_t{784}, 'p');
}
std::string idx_labels(char count) { return "\0\0\x08\x01\0\0\0"s + count + std::string(count, 7); }

std::string npy(const std::string& descr, const std::string& order, const std::string& shape,
                const std::string& data) {
  const std::string header =
      "{'descr': '" + descr + "', 'fortran_order': " + order + ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

TEST_CASE("IDX files are found in each common layout, and one pair is split 80/20") {
  const auto [images, labels] = GENERATE(
      std::pair{"t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte"},
      std::pair{"train-images.idx3-ubyte", "train-labels.idx1-ubyte.gz"},
      std::pair{"MNIST/raw/train-images-idx3-ubyte.gz", "MNIST/raw/train-labels-idx1-ubyte"},
      std::pair{"train-images-idx3-ubyte/train-images.idx3-ubyte", "train-labels.idx1-ubyte"});
  const TempFolder folder;
  folder.write(images, gzipped(idx_images(10)));
  folder.write(labels, idx_labels(10));
  const mnist::Dataset dataset = mnist::open_dataset(folder.path());
  CHECK(dataset.train_count == 8);
  CHECK(dataset.validation.size() == 2);
  CHECK(dataset.validation[1].label == 7);
}

TEST_CASE("a faulty IDX file is named, with its fault") {
  const auto fault = [](const std::string& images, const std::string& labels) {
    const TempFolder folder;
    folder.write("train-images-idx3-ubyte", images);
    folder.write("train-labels-idx1-ubyte", labels);
    mnist::open_dataset(folder.path());
  };
  CHECK_THROWS_WITH(fault(idx_images(10), idx_labels(9)),
                    MENTIONS("10 images do not match the 9 labels"));
  CHECK_THROWS_WITH(fault(idx_labels(10), idx_images(10)), MENTIONS("not an IDX file of images"));
  CHECK_THROWS_WITH(fault(idx_images(1), "\0\0\x08\x01\0\0\0\x01\x0a"s), MENTIONS("label 10"));
  std::mt19937 random{1};
  for (int trial = 0; trial < 60; ++trial) {
    const std::string whole = trial % 2 == 0 ? idx_images(10) : gzipped(idx_images(10));
    REQUIRE_THROWS_WITH(fault(whole.substr(0, random() % whole.size()), idx_labels(10)),
                        MENTIONS("cut short"));
  }
}

TEST_CASE("a .npy file is read in either memory order and byte order") {
  const TempFolder folder;
  const onnx::Tensor turned =
      onnx::read_npy(folder.write("a.npy", npy("|u1", "True", "2, 3", "adbecf")));
  CHECK(turned.shape == onnx::Shape{2, 3});
  CHECK(std::string(turned.bytes.begin(), turned.bytes.end()) == "abcdef");
  CHECK(onnx::read_npy(folder.write("b.npy", npy(">i2", "False", "", "\x01\x02"))).bytes ==
        std::vector<char>{2, 1});
}

TEST_CASE("a damaged .npy file is read whole or refused") {
  const TempFolder folder;
  const std::string sound = npy("<f4", "False", "2, 3", std::string(24, 'x'));
  std::mt19937 random{2};
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string bytes = sound;
    bytes[random() % bytes.size()] =
        static_cast<char>(trial % 2 == 0 ? random() : '0' + random() % 10);
    try {
      const onnx::Tensor tensor = onnx::read_npy(folder.write("x.npy", bytes));
      REQUIRE(tensor.bytes.size() == onnx::byte_size(*tensor.type, tensor.shape));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("a size given for one input holds for the others, and a missing one is named") {
  const onnx::ElementType* int64 = onnx::element_type('i', 8);
  const std::vector<onnx::InputSignature> signature{
      {"ids", int64, {-1, -1}, {"batch", "length"}},
      {"attention_mask", int64, {-1, -1}, {"batch", "length"}}};
  const auto inputs = onnx::make_inputs(signature, {.shapes = {{"ids", "1x16"}}, .batch = 4});
  CHECK(inputs.at(1).shape == onnx::Shape{4, 16});
  CHECK(inputs.at(1).bytes[8] == 1);
  CHECK_THROWS_WITH(onnx::make_inputs(signature, {.batch = 1}), MENTIONS("'length' has no size"));
  CHECK_THROWS_WITH(onnx::make_inputs(signature, {.shapes = {{"ids", "16"}}}),
                    MENTIONS("does not fit"));
  CHECK_THROWS_WITH(onnx::make_inputs(signature, {.shapes = {{"idz", "1x16"}}}),
                    MENTIONS("did you mean 'ids'"));
}

TEST_CASE("generated ids cover their table, and masks, type ids and positions stay valid") {
  const auto values = [](const char* name, std::int64_t rows) {
    const auto inputs =
        onnx::make_inputs({{name, onnx::element_type('i', 8), {1, 1000}, {"", ""}, rows}}, {});
    std::vector<std::int64_t> numbers(1000);
    std::memcpy(numbers.data(), inputs.at(0).bytes.data(), inputs.at(0).bytes.size());
    return std::set(numbers.begin(), numbers.end());
  };
  const auto ids = values("input_ids", 30'000);
  CHECK(ids.size() > 950);
  CHECK((*ids.begin() >= 0 && *ids.rbegin() > 29'000 && *ids.rbegin() < 30'000));
  CHECK(values("lengths", 0) == std::set<std::int64_t>{0, 1});
  CHECK(values("attention_mask", 0) == std::set<std::int64_t>{1});
  CHECK(values("token_type_ids", 2) == std::set<std::int64_t>{0});
  CHECK(*values("position_ids", 512).rbegin() == 511);
}

TEST_CASE("a generated bfloat16 is a number from -1 to 1") {
  const auto inputs = onnx::make_inputs({{"x", onnx::element_type(16), {1000}, {""}}}, {});
  std::set<float> numbers;
  for (std::size_t at = 0; at < inputs.at(0).bytes.size(); at += 2) {
    std::uint16_t half = 0;
    std::memcpy(&half, &inputs[0].bytes[at], 2);
    numbers.insert(std::bit_cast<float>(std::uint32_t{half} << 16));
  }
  CHECK(*numbers.begin() == Approx(-1).margin(0.02));
  CHECK(*numbers.rbegin() == Approx(1).margin(0.02));
}
