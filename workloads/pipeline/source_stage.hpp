#pragma once

#include <optional>

#include "stepbench/workloads/pipeline/stage.hpp"

namespace stepbench::data {

/// Calls `next` until it returns nothing. `start` makes that function when the first element is
/// asked for.
template <class T, class Start>
class SourceStream final : public Stream<T> {
 public:
  SourceStream(SpanName name, Start start) : name_{name}, start_{std::move(start)} {}

  void pull(std::vector<T>& out, std::size_t count) override {
    const Span span{name_, Category::input};
    try {
      if (!next_) next_.emplace(start_());
      for (; count > 0; --count, ++record_) {
        std::optional<T> element = (*next_)();
        if (!element) return;
        out.push_back(std::move(*element));
      }
    } catch (...) {
      throw PipelineError(name_.c_str(), record_, std::current_exception());
    }
  }

 private:
  SpanName name_;
  Start start_;
  std::optional<std::invoke_result_t<Start&>> next_;
  std::int64_t record_ = 0;
};

}  // namespace stepbench::data
