#include "stepbench/workloads/mnist/mnist.hpp"

#include <algorithm>

#include "stepbench/workloads/math/kernels.hpp"
#include "stepbench/workloads/mnist/cuda/cuda_model.hpp"
#include "stepbench/workloads/mnist/model.hpp"

namespace stepbench::mnist {
namespace {

class Mnist final : public Workload {
 public:
  Mnist(Parameters parameters, Layers (*layers)())
      : parameters_{std::move(parameters)},
        layers_{layers},
        training_{parameters_.text("mode") == "train"},
        isa_{math::instruction_set(parameters_.text("isa"))},
        input_{.batch = static_cast<std::size_t>(parameters_.integer("batch")),
               .cache = parameters_.text("pipeline").starts_with("cache"),
               .prefetch = parameters_.text("pipeline").ends_with("prefetch"),
               .cache_bytes = static_cast<std::size_t>(parameters_.integer("cache_mib")) << 20,
               .seed = static_cast<std::uint64_t>(parameters_.integer("seed"))} {}

  void set_up() override {
    model_ = on_gpu_
                 ? cuda_model(parameters_)
                 : cpu_model(layers_(), *isa_.kernels, parameters_.integer("threads"), input_.seed);
    const std::string& folder = parameters_.text("data");
    dataset_ = folder.empty() ? synthetic_dataset() : open_dataset(folder);
    batches_ = training_batches(dataset_, input_);
    fill_ = batches_->fill_cache();
    reader_.emplace(batches_->read());
  }

  void step() override {
    batch_ = next_batch_ ? std::move(next_batch_) : *reader_->next();
    ++steps_;
    training_ ? model_->train(batch_) : model_->predict(batch_);
    if (!model_->looks_ahead()) return;
    next_batch_ = *reader_->next();
    model_->expect(next_batch_);
  }

  void wait() override { model_->wait(); }
  QueuedWork queued_work() override { return {}; }  // the CUDA model names its streams
  bool may_use_gpu() const override { return on_gpu_; }
  void pause() override { reader_->pause(); }
  void resume() override { reader_->resume(); }

  Metrics metrics() override {
    if (!batch_) return {};
    const nn::Score score = training_ ? model_->training_score() : model_->evaluate(*batch_);
    Metrics metrics{{"loss", score.loss}, {"accuracy", score.accuracy}};
    if (training_) {
      metrics["val_accuracy"] = validation_accuracy();
      metrics["epochs"] =
          static_cast<double>(steps_ * input_.batch) / static_cast<double>(dataset_.train_count);
    }
    return metrics;
  }

  Metrics running_metrics() override {
    if (!training_) return {};
    const nn::Score score = model_->training_score();
    return {{"loss", score.loss}, {"accuracy", score.accuracy}};
  }

  WorkloadTraits traits() const override {
    WorkloadTraits traits{
        static_cast<double>(input_.batch),
        "examples",
        {dataset_.description, on_gpu_ ? "cuBLAS and CUDA kernels" : isa_.name + " kernels"},
        true};
    if (!training_) traits.notes.emplace_back("untrained weights");
    return traits;
  }

  void explain(Result& result) override {
    for (const Parameter& unused : on_gpu_ ? std::vector<Parameter>{} : cuda_parameters()) {
      if (unused.name != "device") result.parameters.erase(unused.name);
    }
    reader_.reset();
    if (fill_ && fill_->fits) time_filling_epoch();
    batches_->diagnose(result, fill_, parameters_.integer("threads"));
  }

 private:
  double validation_accuracy() {
    double correct = 0;
    for (std::span<const Record> rest = dataset_.validation; !rest.empty();) {
      const std::size_t count = std::min<std::size_t>(rest.size(), 128);
      correct +=
          model_->evaluate(make_batch(rest.first(count))).accuracy * static_cast<double>(count);
      rest = rest.subspan(count);
    }
    return correct / static_cast<double>(dataset_.validation.size());
  }

  // Times real steps on a second, empty cache. This comes after the metrics, so that the model has
  // had the same training with every pipeline. It comes after the measurement, so that it does not
  // warm up the measured first call.
  void time_filling_epoch() {
    constexpr Ns longest_ns = 200'000'000;
    const std::int64_t epoch =
        std::max<std::int64_t>(dataset_.train_count / static_cast<std::int64_t>(input_.batch), 1);
    reader_.emplace(training_batches(dataset_, input_).read());
    const Ns start = now_ns();
    for (; fill_->steps < epoch && now_ns() - start < longest_ns; ++fill_->steps) {
      step();
      wait();
    }
    fill_->step_ns = static_cast<double>(now_ns() - start) / static_cast<double>(fill_->steps);
    reader_.reset();
  }

  Parameters parameters_;
  Layers (*layers_)();
  bool training_;
  bool on_gpu_ = wants_cuda(parameters_);
  math::InstructionSet isa_;
  InputOptions input_;
  Dataset dataset_;
  std::optional<data::Pipeline<BatchPointer>> batches_;
  std::optional<CacheFill> fill_;
  std::optional<data::Reader<BatchPointer>> reader_;
  std::unique_ptr<Model> model_;
  BatchPointer batch_;
  BatchPointer next_batch_;
  std::size_t steps_ = 0;
};

WorkloadSpec spec(std::string name, std::string description, Layers (*layers)()) {
  return {std::move(name),
          std::move(description),
          {{"mode", "train", "What a step does", {"train", "predict"}},
           {"batch", 128, "Examples in a step", {}, 1, 16384},
           {"threads", 1, "Threads that compute", {}, 1, 256},
           {"data", "", "Folder of IDX files; if empty, synthetic digits"},
           {"pipeline",
            "cache+prefetch",
            "How batches arrive",
            {pipeline_names.begin(), pipeline_names.end()}},
           {"cache_mib", 1024, "Cap on the cache's memory", {}, 1, 1 << 20},
           {"seed", 1, "For the first weights and the shuffle", {}, 0},
           math::isa_parameter()},
          [layers](const Parameters& parameters) {
            return std::make_unique<Mnist>(parameters, layers);
          }};
}

}  // namespace

WorkloadSpec mlp_spec() {
  WorkloadSpec mlp =
      spec("mnist_mlp", "A 784-128-10 perceptron with ReLU, trained with Adam", mlp_layers);
  std::ranges::copy(cuda_parameters(), std::back_inserter(mlp.parameters));
  return mlp;
}

WorkloadSpec cnn_spec() {
  return spec("mnist_cnn", "Two convolutions with pooling and a dense layer, trained with Adam",
              cnn_layers);
}

}  // namespace stepbench::mnist
