#pragma once

#include <algorithm>
#include <optional>

#include "stepbench/workloads/pipeline/stage.hpp"
#include "stepbench/workloads/thread_pool.hpp"

namespace stepbench::data {

/// Applies a function to each element. With several threads, each takes the next element that is
/// free, and the results keep their order.
template <class From, class To, class Function>
class MapStream final : public Stream<To> {
 public:
  MapStream(const Opener<From>& open, const Context& context, SpanName name,
            std::shared_ptr<Function> function, std::size_t threads)
      : upstream_{open, context},
        name_{name},
        helper_name_{std::string{name.c_str()} + " (other threads)"},
        function_{std::move(function)},
        pool_{threads, name.c_str(), ThreadRole::background} {}

  void pull(std::vector<To>& out, std::size_t count) override {
    for (; count > 0; --count, ++next_, ++record_) {
      if (next_ == results_.size() && !refill(count)) return upstream_.check();
      Outcome& outcome = results_[next_];
      if (outcome.error) throw PipelineError(name_.c_str(), record_, outcome.error);
      out.push_back(std::move(*outcome.value));
    }
  }

 private:
  struct Outcome {
    std::optional<To> value;
    std::exception_ptr error;
  };

  bool refill(std::size_t wanted) {
    // Pull enough elements to give each thread several, even if the consumer asks for only one.
    upstream_.pull(inputs_, pool_.size() == 1 ? wanted : std::max(wanted, 4 * pool_.size()));
    const Span span{name_, Category::input};
    results_.clear();
    results_.resize(inputs_.size());
    next_ = 0;
    std::atomic<std::size_t> claimed{0};
    const auto work = [&](std::size_t part) {
      std::optional<Span> helper;
      if (part != 0) helper.emplace(helper_name_, Category::input);
      for (std::size_t i = claimed++; i < inputs_.size(); i = claimed++) {
        try {
          results_[i].value.emplace((*function_)(std::move(inputs_[i])));
        } catch (...) {
          results_[i].error = std::current_exception();
        }
      }
    };
    pool_.run(std::cref(work));
    inputs_.clear();
    return !results_.empty();
  }

  Upstream<From> upstream_;
  SpanName name_;
  SpanName helper_name_;
  std::shared_ptr<Function> function_;
  ThreadPool pool_;
  std::vector<From> inputs_;
  std::vector<Outcome> results_;
  std::size_t next_ = 0;
  std::int64_t record_ = 0;
};

}  // namespace stepbench::data
