#include <numeric>
#include <random>
#include <sstream>

#include "stepbench/harness/finish.hpp"
#include "stepbench/ledger/attribution/scope_path.hpp"
#include "stepbench/result/gpu_peaks.hpp"
#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/families.hpp"
#include "tests/testing/catch.hpp"
#include "tests/testing/made_trace.hpp"

using namespace stepbench;

namespace {

using testing::MadeTrace;

// Ten measured steps of 1,000 µs. `fill` gets the start of each.
template <class Fill>
Measurement ten_steps(Fill fill) {
  MadeTrace made;
  Measurement measurement;
  for (Ns start = 0; start < 10'000; start += 1000) {
    made.step(start, start + 1000, Phase::measured);
    fill(made, start);
    measurement.samples_ns.push_back(1e6);
  }
  measurement.trace = std::move(made.trace);
  return measurement;
}

template <class List>
const auto& entry_named(const List& list, const std::string& name) {
  const auto entry = std::ranges::find_if(list, [&](const auto& one) { return one.name == name; });
  REQUIRE(entry != list.end());
  return *entry;
}

const Layer& layer_at(const Result& result, const std::string& path) {
  const auto layer = std::ranges::find(result.layers, path, &Layer::path);
  REQUIRE(layer != result.layers.end());
  return *layer;
}

void give_work(MadeTrace& made, Event& op, CountedWork work) {
  made.trace.details.push_back({.work = work});
  op.set_detail(static_cast<DetailId>(made.trace.details.size()));
}

// Layer a's kernel runs while the host is in layer b, and a's backward op is on another thread.
void two_layers_on_a_gpu(MadeTrace& made, Ns at) {
  made.add("layer:  (Net)", at, at + 200, Category::group);
  made.add("layer: a (Linear)", at, at + 50, Category::group);
  give_work(made, made.add("aten::mm", at, at + 50),
            {{1'560'000'000, 1'000'000}, true, NumberType::float32});
  made.kernel("ampere_sgemm_128x64_nn", at + 10, at + 100, at + 400);
  made.add("layer: b (ReLU)", at + 50, at + 200, Category::group);
  made.add("aten::clamp_min", at + 50, at + 200);
  made.add("MmBackward0", at + 500, at + 600, Category::host_ops, MadeTrace::worker);
  made.link(LinkKind::backward, MadeTrace::main, at, MadeTrace::worker, at + 500);
  made.add("Optimizer.step#Adam.step", at + 700, at + 900, Category::group);
  made.add("aten::add_", at + 700, at + 900);
}

}  // namespace

TEST_CASE("a kernel belongs to the layer that launched it, and a backward op to its forward op's") {
  const Result result = finish(ten_steps(two_layers_on_a_gpu));
  CHECK(layer_at(result, "a").forward_ns == Approx(350e3));
  CHECK(layer_at(result, "a").backward_ns == Approx(100e3));
  CHECK(layer_at(result, "b").forward_ns == Approx(50e3));
  CHECK(layer_at(result, "b").backward_ns == 0);
  CHECK(layer_at(result, "").forward_ns == Approx(400e3));
  CHECK(entry_named(result.phases, "forward").ns == Approx(400e3));
  CHECK(entry_named(result.phases, "backward").ns == Approx(100e3));
  CHECK(entry_named(result.phases, "optimizer").ns == Approx(200e3));
  CHECK(entry_named(result.phases, "rest").ns == Approx(300e3));
  CHECK(result.costs.at(0).name == "a");
  CHECK(entry_named(result.kernels.value().families, "GEMM").ns == Approx(300e3));
}

TEST_CASE("MFU needs a peak, which comes from the GPU's name or from the user") {
  Measurement measurement = ten_steps(two_layers_on_a_gpu);
  measurement.source.emplace().format = "kineto";
  CHECK_FALSE(finish(measurement).compute.value().mfu);

  measurement.source->device = "NVIDIA A100-SXM4-40GB";
  const Result listed = finish(measurement);
  CHECK(listed.compute.value().mfu.value() == Approx(1.56e9 / 19.5e12 / 1e-3));
  CHECK(layer_at(listed, "a").bound == "compute");
  CHECK(std::ranges::count(listed.findings, "float32_gemms", &Finding::code) == 1);

  measurement.given_peaks = {.tflops = 156, .gigabytes_per_second = 10};
  const Result given = finish(measurement);
  CHECK(given.compute.value().mfu.value() == Approx(0.01));
  CHECK(layer_at(given, "a").bound == "memory");
}

TEST_CASE("a GPU is found by whole words of its name") {
  CHECK(peaks_of_gpu("NVIDIA H100 80GB HBM3")->flops_per_second(NumberType::bfloat16) == 989.5e12);
  CHECK(peaks_of_gpu("NVIDIA H100 PCIe")->flops_per_second(NumberType::bfloat16) == 756e12);
  CHECK_FALSE(peaks_of_gpu("Tesla V100-SXM2-16GB")->flops_per_second(NumberType::bfloat16));
  for (const char* name :
       {"NVIDIA A10G", "NVIDIA L40", "NVIDIA RTX A1000", "NVIDIA A100-SXM4-40GB MIG 1g.5gb", ""})
    CHECK(peaks_of_gpu(name) == nullptr);
}

TEST_CASE("nested spans fill the table of layers, and blocks that repeat are folded") {
  const Result result = finish(ten_steps([](MadeTrace& made, Ns at) {
    made.add("encoder", at, at + 900, Category::group);
    for (const Ns block : {0, 1, 2}) {
      const Ns start = at + 300 * block;
      made.add("block_" + std::to_string(block), start, start + 300, Category::group);
      made.add("attention", start, start + 100 + 10 * block);
    }
  }));
  const Layer& attention = layer_at(result, "encoder.block_2.attention");
  CHECK(attention.forward_ns == Approx(120e3));
  CHECK(attention.folded == "encoder.block_*.attention");
  CHECK(attention.calls == 1);
  CHECK(layer_at(result, "encoder.block_2").self_ns == Approx(180e3));
  CHECK(layer_at(result, "encoder").forward_ns == Approx(900e3));
}

TEST_CASE("a group has a ledger of its own, with the device work that it launched") {
  const Result result = finish(ten_steps([](MadeTrace& made, Ns at) {
    made.add("## sample ##", at, at + 300, Category::group);
    made.add("read", at, at + 100, Category::input);
    made.kernel("topk", at + 200, at + 400, at + 900);
  }));
  const GroupTime& group = entry_named(result.groups, "## sample ##");
  CHECK(group.ns == Approx(800e3));
  CHECK(group.breakdown_ns[Category::input].value() == Approx(100e3));
  CHECK(group.breakdown_ns[Category::device_ops].value() == Approx(500e3));
  CHECK(group.breakdown_ns[Category::unattributed].value() == Approx(195e3));
}

TEST_CASE("tokens divide a step into prefill and decode") {
  const Result result = finish(ten_steps([](MadeTrace& made, Ns at) {
    for (const Ns ready : {400, 500, 600, 900})
      made.add(conventions::token, at + ready, at + ready, Category::group);
  }));
  const Tokens tokens = result.tokens.value();
  CHECK(tokens.per_step == 4);
  CHECK(tokens.per_second == Approx(4000));
  CHECK(tokens.ttft.median_ns == 400e3);
  CHECK(tokens.itl.value().median_ns == 100e3);
  CHECK(tokens.tpot.value().median_ns == Approx(500e3 / 3));
  CHECK(entry_named(result.phases, "prefill").ns == Approx(400e3));
  CHECK(entry_named(result.phases, "decode").ns == Approx(500e3));
}

TEST_CASE("an op that XLA runs later does not count for the layer that the host is in by then") {
  const Result result = finish(ten_steps([](MadeTrace& made, Ns at) {
    made.add("layer: .dense (Dense)", at, at + 100, Category::group);
    made.add("layer: .dropout (Dropout)", at + 100, at + 900, Category::group);
    made.trace.details.push_back({.scope = made.trace.names.intern("jit(matmul)/dot_general"),
                                  .work = CountedWork{{1000, 1000}, true, NumberType::float32}});
    made.add("dot.1", at + 200, at + 800, Category::host_ops, MadeTrace::worker)
        .set_detail(static_cast<DetailId>(made.trace.details.size()));
  }));
  CHECK(result.compute.value().flops.value() == Approx(1000));
  CHECK(layer_at(result, "dropout").forward_ns == Approx(200e3));
  CHECK_FALSE(layer_at(result, "dropout").flops);
  CHECK_FALSE(layer_at(result, "dense").flops);
}

TEST_CASE("ops that overlap on two threads each have their whole time for their rate") {
  const Result result = finish(ten_steps([](MadeTrace& made, Ns at) {
    const CountedWork work{{1000, 1000}, true, NumberType::float32};
    give_work(made, made.add("dot.1", at, at + 800), work);
    give_work(made, made.add("dot.2", at + 100, at + 900, Category::host_ops, MadeTrace::worker),
              work);
  }));
  CHECK(entry_named(result.compute.value().ops, "dot.2").ns == Approx(800e3));
}

TEST_CASE("random events, nested or not, never give a layer more time than the one around it") {
  const std::vector<std::string> names{"layer:  (Net)",
                                       "layer: a.0 (A)",
                                       "layer: a.1.b (B)",
                                       "layer: .x (X)",
                                       "layer: ..( (",
                                       "layer: (Other).c (compiled C)",
                                       "nn.Module: Linear_0",
                                       "aten::mm",
                                       "AddBackward0",
                                       "a/b/MatMul",
                                       "Optimizer.step#SGD.step",
                                       "train.py(3): f",
                                       "sync: item()",
                                       conventions::token,
                                       "//",
                                       ""};
  std::mt19937 random{17};
  const auto below = [&](std::size_t limit) { return static_cast<Ns>(random() % limit); };
  for (int trial = 0; trial < 100; ++trial) {
    const Result result = finish(ten_steps([&](MadeTrace& made, Ns at) {
      for (int i = 0; i < 12; ++i) {
        const Ns start = at + below(1000);
        const Category row =
            std::array{Category::group, Category::group, Category::host_ops, Category::input}.at(
                below(4));
        made.add(names[below(names.size())], start, start + below(400), row,
                 static_cast<TrackId>(below(2)));
        made.link(LinkKind::backward, MadeTrace::main, at + below(1000), MadeTrace::worker, start);
      }
      made.kernel("gemm", at + below(500), at + 600, at + 600 + below(300));
    }));
    std::vector<double> room_ns{1e6};
    for (const Layer& layer : result.layers) {
      const double ns = layer.forward_ns + layer.backward_ns;
      REQUIRE(layer.self_ns >= 0);
      room_ns.resize(layer.depth + 1);
      REQUIRE((room_ns.back() -= ns) > -1);
      room_ns.push_back(ns - layer.self_ns);
    }
  }
}

TEST_CASE("the names of graph nodes give a layer and a phase") {
  using attribution::StepPhase;
  const auto check = [](const char* name, const char* layer, StepPhase phase) {
    CAPTURE(name);
    const attribution::ScopePath path = attribution::read_scope_path(name);
    CHECK(path.layer == layer);
    CHECK(path.phase == phase);
  };
  check("net/dense_1/MatMul:MatMul", "net.dense_1", StepPhase::forward);
  check("gradient_tape/net/dense_1/MatMul/MatMul_1", "net.dense_1", StepPhase::backward);
  check("jit(step)/transpose(jvp(encoder))/mlp/dot_general", "encoder.mlp", StepPhase::backward);
  check("/layer1/layer1.0/conv1/Conv", "layer1.0.conv1", StepPhase::forward);
  check("adam/update/AssignSub", "", StepPhase::optimizer);
  check("div_no_nan/ReadVariableOp", "", StepPhase::rest);
}

TEST_CASE("a kernel gets a short name and a family") {
  const char* add =
      "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
      "at::detail::Array<char*, 3> >(int, at::native::CUDAFunctor_add<float>, "
      "at::detail::Array<char*, 3>)";
  CHECK(short_kernel_name(add) == "vectorized_elementwise_kernel<CUDAFunctor_add>");
  CHECK(family_of_kernel(add) == Family::elementwise);
  CHECK(family_of_kernel("sm80_xmma_fprop_implicit_gemm_tf32f32") == Family::convolution);
  CHECK(family_of_kernel("ncclKernel_AllReduce_RING_LL_Sum_float(ncclWorkElem)") ==
        Family::collective);
  const std::string huge =
      "_ZN13cutlass_cudnn6KernelINS_4conv23ImplicitGemmConvolutionILi128E" + std::string(2000, 'E');
  CHECK(short_kernel_name(huge) == "ImplicitGemmConvolution");
  CHECK(family_of_kernel("my_own") == Family::other);

  std::mt19937 random{3};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = trial % 2 == 0 ? add : huge.substr(0, 80);
    for (int i = 0; i < 6; ++i) damaged[random() % damaged.size()] = "<>(): ,19"[random() % 9];
    damaged.resize(1 + random() % damaged.size());
    REQUIRE(short_kernel_name(damaged).size() <= damaged.size() + 2);
  }
}
