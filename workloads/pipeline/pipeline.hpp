#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "stepbench/workloads/pipeline/cache_stage.hpp"
#include "stepbench/workloads/pipeline/map_stage.hpp"
#include "stepbench/workloads/pipeline/order_stages.hpp"
#include "stepbench/workloads/pipeline/outline.hpp"
#include "stepbench/workloads/pipeline/prefetch_stage.hpp"
#include "stepbench/workloads/pipeline/reader.hpp"
#include "stepbench/workloads/pipeline/source_stage.hpp"

namespace stepbench::data {

/// A recipe for a sequence of T, in the manner of tf.data. Each method returns a longer recipe and
/// leaves this one as it is; nothing runs until `read`. Copies share their caches. Sizes of 0 throw
/// InputError. docs/input-pipelines.md has an example.
template <class T>
class Pipeline {
 public:
  Pipeline(Opener<T> open, Outline outline)
      : open_{std::move(open)}, outline_{std::move(outline)} {}

  /// `function` takes a T and returns the new element. With several threads it is called from all
  /// of them at once; the order is kept.
  template <std::invocable<T> Function, class To = std::decay_t<std::invoke_result_t<Function&, T>>>
  Pipeline<To> map(const std::string& name, Function function, std::size_t threads = 1) const {
    require_positive(threads, "map needs 1 thread or more");
    Outline outline = outline_;
    outline.add(name);
    return {stage<To, MapStream<T, To, Function>>(
                SpanName{name}, std::make_shared<Function>(std::move(function)), threads),
            outline};
  }

  /// Draws at random from a buffer of `size` elements, differently in each epoch.
  Pipeline shuffle(std::size_t size, std::uint64_t seed = 0) const {
    require_positive(size, "shuffle needs a buffer of 1 or more");
    return {stage<T, ShuffleStream<T>>(size, seed), ordered("shuffle")};
  }

  Pipeline<std::vector<T>> batch(std::size_t size, bool drop_remainder = false) const {
    require_positive(size, "a batch needs a size of 1 or more");
    return {stage<std::vector<T>, BatchStream<T>>(size, drop_remainder), ordered("batch")};
  }

  /// Repeats the elements for this many epochs, or for ever if no number is given.
  Pipeline repeat(std::optional<std::int64_t> epochs = std::nullopt) const {
    require_positive(epochs.value_or(1) > 0 ? 1 : 0, "repeat needs 1 epoch or more");
    Outline outline = outline_;
    outline.ordered = true;
    return {stage<T, RepeatStream<T>>(epochs), outline};
  }

  /// Keeps the first whole pass in memory, and serves copies from there. If that would take more
  /// than `cap_bytes`, by `size_of`, it keeps nothing and every pass is computed.
  Pipeline cache(std::size_t cap_bytes = std::size_t{1} << 30,
                 std::function<std::size_t(const T&)> size_of = bytes_of<T>) const {
    const std::shared_ptr<CacheStore<T>> store{new CacheStore<T>{cap_bytes, std::move(size_of)}};
    const Opener<T> open = skipped_when_bare(stage<T, CacheStream<T>>(store));
    Outline outline = outline_;
    outline.add_cache([open, store] { return fill(open, *store); });
    return {open, outline};
  }

  /// Runs the earlier stages on their own thread, `depth` elements ahead. With no `depth`, it tunes
  /// the depth itself.
  Pipeline prefetch(std::optional<std::size_t> depth = std::nullopt) const {
    require_positive(depth.value_or(1), "prefetch needs a depth of 1 or more");
    Outline outline = outline_;
    outline.prefetched = true;
    return {skipped_when_bare(stage<T, PrefetchStream<T>>(depth)), outline};
  }

  Reader<T> read() const { return {open_, {}}; }

  /// Fills the cache now, so that measured steps see the steady state. Returns nothing if there is
  /// no cache.
  std::optional<CacheFill> fill_cache() const {
    return outline_.fill_cache ? std::optional{outline_.fill_cache()} : std::nullopt;
  }

  /// Adds each stage's cost, and the step time to expect with cache and prefetch, to the result of
  /// a run that took one element in each step. Call it from `Workload::explain`, after destroying
  /// or pausing the run's reader. `fill` is what `fill_cache` returned.
  void diagnose(Result& result, std::optional<CacheFill> fill = {},
                std::int64_t model_threads = 1) const {
    std::optional<Reader<T>> bare;
    const auto pull = [&] {
      if (!bare || !bare->next()) bare.emplace(open_, Context{.bare = true}).next();
    };
    data::diagnose(outline_, pull, fill, model_threads, result);
  }

 private:
  static void require_positive(std::size_t value, const char* message) {
    if (value == 0) throw InputError(message);
  }

  template <class To, class Stage, class... Arguments>
  Opener<To> stage(Arguments... arguments) const {
    return [open = open_, arguments...](const Context& context) {
      return std::make_unique<Stage>(open, context, arguments...);
    };
  }

  Opener<T> skipped_when_bare(Opener<T> open) const {
    return [without = open_, with = std::move(open)](const Context& context) {
      return context.bare ? without(context) : with(context);
    };
  }

  Outline ordered(const std::string& name) const {
    Outline outline = outline_;
    outline.ordered = true;
    outline.add(name);
    return outline;
  }

  static CacheFill fill(const Opener<T>& open, CacheStore<T>& store) {
    const auto overflowed = [&] {
      const std::scoped_lock lock{store.mutex};
      return store.overflowed;
    };
    const Ns start = now_ns();
    Upstream<T> pass{open, {}};
    for (std::vector<T> run; pass.pull(run, 256) && !overflowed();) run.clear();
    pass.check();
    const std::scoped_lock lock{store.mutex};
    return {.elements = store.elements ? std::ssize(*store.elements) : 0,
            .bytes = static_cast<std::int64_t>(store.elements ? store.bytes : store.cap_bytes),
            .time_ns = now_ns() - start,
            .fits = store.elements != nullptr};
  }

  Opener<T> open_;
  Outline outline_;
};

/// A source of your own. For each epoch, `start()` returns a function that gives an
/// std::optional<T> on each call, and nothing at the end.
template <std::invocable Start>
auto from_generator(const std::string& name, Start start) {
  using T = typename std::invoke_result_t<std::invoke_result_t<Start&>&>::value_type;
  Outline outline;
  outline.add(name);
  return Pipeline<T>{[span = SpanName{name}, start = std::move(start)](const Context&) {
                       return std::make_unique<SourceStream<T, Start>>(span, start);
                     },
                     outline};
}

/// The numbers from 0 to `count` - 1: indices to map to records.
inline Pipeline<std::int64_t> range(std::int64_t count, const std::string& name = "range") {
  return from_generator(name, [count] {
    return [count, next = std::int64_t{0}]() mutable {
      return next < count ? std::optional{next++} : std::nullopt;
    };
  });
}

template <class T>
Pipeline<T> from_vector(std::vector<T> values, const std::string& name = "values") {
  const auto shared = std::make_shared<const std::vector<T>>(std::move(values));
  return range(std::ssize(*shared), name).map(name, [shared](std::int64_t i) -> T {
    return (*shared)[i];
  });
}

}  // namespace stepbench::data
