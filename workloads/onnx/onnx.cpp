#include "stepbench/workloads/onnx/onnx.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "stepbench/tracers/onnx_profiler.hpp"
#include "stepbench/workloads/onnx/session.hpp"
#include "stepbench/workloads/onnx/table_sizes.hpp"

namespace stepbench::onnx {
namespace {

// "a=1x128;b=1x128"
std::map<std::string, std::string> parse_list(const Parameters& parameters,
                                              const std::string& name) {
  std::map<std::string, std::string> entries;
  for (const std::string& entry : split(parameters.text(name), ';')) {
    if (entry.empty()) continue;
    const std::size_t sign = entry.find('=');
    if (sign == std::string::npos)
      throw InputError(fmt::format("{}: expected NAME=..., got '{}'", name, entry));
    entries[entry.substr(0, sign)] = entry.substr(sign + 1);
  }
  return entries;
}

std::filesystem::path scratch_name() {
  return std::filesystem::temp_directory_path() /
         fmt::format("stepbench-{}-{}", gettid(), now_ns());
}

class Model final : public Workload {
 public:
  explicit Model(const Parameters& parameters)
      : file_{parameters.text("model")},
        threads_{static_cast<int>(parameters.integer("threads"))},
        request_{parse_list(parameters, "shape"), parse_list(parameters, "input"),
                 parameters.integer("batch")} {}

  explicit Model(std::string file) : file_{std::move(file)}, threads_{1} {}

  void set_up() override {
    if (file_.empty()) throw InputError("the onnx workload needs a model: --set model=FILE.onnx");
    const InputFile readable{file_};
    session_.emplace(file_, threads_);
    signature_ = session_->signature();
    const auto integers = [](const InputSignature& input) {
      return input.type != nullptr && (input.type->kind == 'i' || input.type->kind == 'u');
    };
    if (std::ranges::any_of(signature_, integers)) {
      auto rows = table_sizes(file_);
      for (InputSignature& input : signature_) input.table_rows = rows[input.name];
    }
    inputs_ = make_inputs(signature_, request_);
    session_->bind(inputs_);
  }

  void step() override {
    // Without the profiler, the whole call counts as one op. With it, the nodes are the ops, and
    // the time around them is the framework's.
    if (profiled_) {
      const Ns start_ns = now_ns();
      profiled_->run();
      profiled_calls_.emplace_back(start_ns, now_ns());
    } else {
      const Span span{"Run"};
      session_->run();
    }
  }

  bool may_use_gpu() const override { return false; }

  WorkloadTraits traits() const override {
    WorkloadTraits traits{1, "queries", {"ONNX Runtime " + session_->runtime_version()}};
    traits.brings_tracers = true;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const InputSignature& input = signature_[i];
      traits.notes.push_back(fmt::format(
          "{} {} {}", input.name, to_text(inputs_[i].shape),
          request_.files.contains(input.name) ? "from a file" : describe_generated(input)));
      if (traits.items == "queries" && !input.shape.empty() && input.shape[0] < 0) {
        traits.items = "examples";
        traits.items_per_step = static_cast<double>(inputs_[i].shape[0]);
      }
    }
    return traits;
  }

  std::vector<std::shared_ptr<Tracer>> tracers() override {
    return {std::make_shared<Profiler>(*this)};
  }

 private:
  // A session's profiler cannot be switched on later, so the traced pass has a session of its own.
  class Profiler final : public Tracer {
   public:
    explicit Profiler(Model& model) : model_{model} {}

    void want_op_sizes() override { sizes_ = true; }

    std::string name() const override { return "ONNX Runtime's profiler"; }

    Calibration calibration() override {
      const std::filesystem::path file = scratch_name();
      std::ofstream{file, std::ios::binary} << onnx_calibration_model(100);
      const std::shared_ptr<Model> own{new Model{file.string()}, [file](const Model* model) {
                                         delete model;
                                         ::unlink(file.c_str());
                                       }};
      own->set_up();
      return {std::make_shared<Profiler>(*own), {[own] { own->step(); }}};
    }

    void start() override {
      model_.profiled_.emplace(model_.file_, model_.threads_, scratch_name()).bind(model_.inputs_);
      model_.profiled_->run();  // a session's first call is slow
      offset_ns_ = clock_minus_unix_ns();
    }

    void stop(Trace& trace) override {
      const Session::Profile profile = model_.profiled_->end_profiling();
      model_.profiled_.reset();
      const std::unique_ptr<const char, int (*)(const char*)> remove_file{profile.file.c_str(),
                                                                          ::unlink};
      Trace nodes = read_trace(profile.file, {.infer_work = sizes_});
      constexpr Ns mean_rounding_ns = 500;  // it rounds down to whole microseconds
      const Ns offset_ns = profile.start_unix_ns + offset_ns_ + mean_rounding_ns;
      drop_steps_beyond_onnx_profile(trace, nodes, offset_ns);
      // Keep only the nodes. Our own times cover the rest of the call, and are more precise.
      std::erase_if(nodes.events,
                    [](const Event& event) { return event.category != Category::host_ops; });
      const NameId run = trace.names.intern("Run");
      const TrackId track = trace.thread_track(gettid());
      for (const auto& [start_ns, end_ns] : std::exchange(model_.profiled_calls_, {}))
        trace.events.push_back({start_ns, end_ns, run, track, Category::framework});
      merge_trace(trace, nodes, offset_ns);
    }

   private:
    Model& model_;
    Ns offset_ns_ = 0;
    bool sizes_ = false;
  };

  std::string file_;
  int threads_;
  InputRequest request_;
  std::vector<InputSignature> signature_;
  std::vector<Tensor> inputs_;
  std::optional<Session> session_;
  std::optional<Session> profiled_;
  std::vector<std::pair<Ns, Ns>> profiled_calls_;
};

}  // namespace

WorkloadSpec spec() {
  return {
      "onnx",
      "One inference of a model file, on ONNX Runtime",
      {{"model", "", "The .onnx file"},
       {"shape", "", "Sizes of dynamic dimensions: NAME=1x128;NAME=..."},
       {"input", "", "Real data: NAME=FILE.npy;NAME=..."},
       {"batch", 0, "Size of every dynamic first dimension; 0 leaves it to shape", {}, 0, 1 << 24},
       {"threads", 1, "Threads within an op", {}, 1, 256}},
      make_workload<Model>};
}

}  // namespace stepbench::onnx
