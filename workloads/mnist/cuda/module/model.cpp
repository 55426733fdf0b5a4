#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "stepbench/harness/step_notes.hpp"
#include "stepbench/workloads/mnist/cuda/cuda_model.hpp"
#include "stepbench/workloads/mnist/cuda/module/device_mlp.hpp"

namespace stepbench::mnist {
namespace {

constexpr int validation_batch = 128;

// The buffers that carry a batch to the device. There are two, so that one can fill while the other
// is read.
struct Slot {
  DeviceBatch on_device;
  cuda::PinnedArray<float> pinned_pixels;
  cuda::PinnedArray<std::uint8_t> pinned_labels;
  cuda::StreamEvent arrived;   // after its latest copy
  cuda::StreamEvent consumed;  // after the work that read it last
  BatchPointer sent_ahead;
};

// What one graph holds. Fetching the loss cuts a training step in two.
enum class Part : std::uint8_t { to_loss, from_loss, whole_step, prediction };

class CudaModel final : public Model {
 public:
  explicit CudaModel(const CudaModelOptions& options)
      : options_{options},
        capacity_{std::max(options.batch, validation_batch)},
        mlp_{options.weights, capacity_, compute_.get()} {
    for (Slot& slot : slots_) {
      slot.on_device = {cuda::device_array<float>(capacity_ * image_pixels, compute_.get()),
                        cuda::device_array<std::uint8_t>(capacity_, compute_.get()), options.batch};
      slot.pinned_pixels = cuda::pinned_array<float>(capacity_ * image_pixels);
      slot.pinned_labels = cuda::pinned_array<std::uint8_t>(capacity_);
      slot.arrived = cuda::make_event(cudaEventDisableTiming);
      slot.consumed = cuda::make_event(cudaEventDisableTiming);
    }
    cuda::finish(compute_.get());
  }

  ~CudaModel() override { cudaDeviceSynchronize(); }  // a copy may still read the slots

  void train(const BatchPointer& batch) override {
    receive(batch);
    trained_examples_ = slots_[current_].on_device.examples;
    if (!options_.fetch_loss) return run(Part::whole_step);
    run(Part::to_loss);
    {
      const Span span{"fetch loss", Category::transfer};  // a finding looks for this name
      training_score();
    }
    run(Part::from_loss);
  }

  void predict(const BatchPointer& batch) override {
    receive(batch);
    run(Part::prediction);
    const Span span{"fetch answers", Category::transfer};
    cuda::copy(host_answers_.get(), answers_.get(), batch->labels.size(), cudaMemcpyDeviceToHost,
               compute_.get());
  }

  bool looks_ahead() const override { return options_.copy_stream; }

  void expect(const BatchPointer& next) override {
    Slot& slot = slots_[1 - current_];
    use_stream(copies_.get());
    cuda::check(cudaEventRecord(slots_[current_].consumed.get(), compute_.get()), "marking a step");
    cuda::check(cudaStreamWaitEvent(copies_.get(), slot.consumed.get(), 0), "ordering streams");
    send(*next, slot, copies_.get());
    slot.sent_ahead = next;
  }

  void wait() override {
    if (std::exchange(busy_, false)) cuda::finish(compute_.get());
  }

  nn::Score training_score() override {
    return fetch_score(training_sums_.get(), trained_examples_);
  }

  nn::Score evaluate(const Batch& batch) override {
    wait();
    Slot& slot = slots_[current_];
    send(batch, slot, compute_.get());
    mlp_.forward(slot.on_device);
    mlp_.score(slot.on_device, evaluation_sums_.get());
    return fetch_score(evaluation_sums_.get(), slot.on_device.examples);
  }

 private:
  void send(const Batch& batch, Slot& slot, cudaStream_t stream) const {
    if (std::ssize(batch.labels) > capacity_)
      throw Error("the batch is too large for the CUDA model");
    const Span span{"copy batch", Category::transfer};
    const float* pixels = batch.pixels.data();
    const std::uint8_t* labels = batch.labels.data();
    if (options_.pinned) {
      // This keeps the host at most two steps ahead.
      cuda::check(cudaEventSynchronize(slot.arrived.get()), "waiting for the pinned buffer");
      std::ranges::copy(batch.pixels, slot.pinned_pixels.get());
      std::ranges::copy(batch.labels, slot.pinned_labels.get());
      pixels = slot.pinned_pixels.get();
      labels = slot.pinned_labels.get();
    }
    DeviceBatch& target = slot.on_device;
    target.examples = static_cast<int>(batch.labels.size());
    cuda::copy(target.pixels.get(), pixels, batch.pixels.size(), cudaMemcpyHostToDevice, stream);
    cuda::copy(target.labels.get(), labels, batch.labels.size(), cudaMemcpyHostToDevice, stream);
    cuda::check(cudaEventRecord(slot.arrived.get(), stream), "marking a copy");
  }

  // Makes the current slot hold `batch` by the time that the compute stream's next work starts.
  void receive(const BatchPointer& batch) {
    use_stream(compute_.get());
    busy_ = true;
    if (const BatchPointer ahead = std::move(slots_[1 - current_].sent_ahead); ahead == batch) {
      current_ = 1 - current_;
      cuda::check(cudaStreamWaitEvent(compute_.get(), slots_[current_].arrived.get(), 0),
                  "ordering streams");
      return;
    }
    if (options_.copy_stream) cuda::finish(copies_.get());  // another batch may still be copying
    send(*batch, slots_[current_], compute_.get());
  }

  void queue(Part part, const DeviceBatch& batch) {
    if (part != Part::from_loss) mlp_.forward(batch);
    if (part == Part::prediction) return mlp_.classify(batch, answers_.get());
    if (part != Part::from_loss) mlp_.score(batch, training_sums_.get());
    if (part != Part::to_loss) mlp_.learn(batch);
  }

  void run(Part part) {
    const DeviceBatch& batch = slots_[current_].on_device;
    if (!options_.graph || batch.examples != options_.batch) return queue(part, batch);
    std::array<cuda::Graph, 2>& graphs = graphs_[part];
    if (graphs[current_]) {
      const Span span{"replay graph"};
      return cuda::check(cudaGraphLaunch(graphs[current_].get(), compute_.get()),
                         "replaying a graph");
    }
    // The first call runs without a graph, so that cuBLAS sets itself up outside any capture.
    queue(part, batch);
    const Span span{"capture graphs", Category::compile};
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
      DeviceBatch& target = slots_[slot].on_device;
      const int examples = std::exchange(target.examples, options_.batch);
      graphs[slot] = cuda::capture(compute_.get(), [&] { queue(part, target); });
      target.examples = examples;
    }
  }

  nn::Score fetch_score(const float* sums, int examples) {
    std::array<float, 2> values{};
    cuda::copy(values.data(), sums, values.size(), cudaMemcpyDeviceToHost, compute_.get());
    cuda::finish(compute_.get());
    return {static_cast<double>(values[0]) / examples, static_cast<double>(values[1]) / examples};
  }

  CudaModelOptions options_;
  int capacity_;
  cuda::Stream compute_ = cuda::make_stream();
  cuda::Stream copies_ = cuda::make_stream();
  DeviceMlp mlp_;
  cuda::DeviceArray<float> training_sums_ = cuda::device_array<float>(2, compute_.get());
  cuda::DeviceArray<float> evaluation_sums_ = cuda::device_array<float>(2, compute_.get());
  cuda::DeviceArray<std::uint8_t> answers_ =
      cuda::device_array<std::uint8_t>(capacity_, compute_.get());
  cuda::PinnedArray<std::uint8_t> host_answers_ = cuda::pinned_array<std::uint8_t>(capacity_);
  std::array<Slot, 2> slots_;
  std::map<Part, std::array<cuda::Graph, 2>> graphs_;
  std::size_t current_ = 0;
  int trained_examples_ = 0;
  bool busy_ = false;
};

}  // namespace
}  // namespace stepbench::mnist

stepbench::mnist::Model* stepbench_new_cuda_model(
    const stepbench::mnist::CudaModelOptions& options) {
  return new stepbench::mnist::CudaModel{options};
}

int stepbench_cuda_version() { return CUDART_VERSION; }
