#include "stepbench/tracers/formats/timings/headings.hpp"

#include <algorithm>
#include <cctype>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::timings {
namespace {

// As `words_of`, with "train/step_time" and "ms/step" taken apart.
std::vector<std::string> single_words_of(std::string_view heading) {
  std::string spaced{heading};
  std::ranges::replace(spaced, '/', ' ');
  return words_of(spaced);
}

bool has_only_words(std::string_view heading, std::initializer_list<std::string_view> allowed) {
  return std::ranges::all_of(single_words_of(heading), [&](const std::string& word) {
    return ns_per_unit(word) || std::ranges::count(allowed, word) > 0;
  });
}

}  // namespace

std::vector<std::string> words_of(std::string_view heading) {
  std::string spaced;  // "stepTime" is two words
  for (std::size_t i = 0; i < heading.size(); ++i) {
    if (i > 0 && std::isupper(static_cast<unsigned char>(heading[i])) != 0 &&
        std::islower(static_cast<unsigned char>(heading[i - 1])) != 0)
      spaced += ' ';
    spaced += heading[i];
  }
  std::string folded = fold_case(spaced);
  const auto is_punctuation = [](unsigned char letter) {
    return letter < 0x80 && letter != '/' && std::isalpha(letter) == 0;
  };
  std::ranges::replace_if(folded, is_punctuation, ' ');
  std::vector<std::string> words = split(folded, ' ');
  std::erase(words, "");
  return words;
}

std::optional<double> unit_in(std::string_view heading) {
  if (names_a_rate(heading)) return std::nullopt;
  const std::vector<std::string> words = words_of(heading);
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    const std::string unit = word->substr(0, word->find('/'));                 // ms/step
    if (unit == "min" && word + 1 == words.rend() && *word == unit) continue;  // "min", "min time"
    if (unit == "min" && word != words.rbegin()) continue;
    if (const auto scale = ns_per_unit(unit)) return scale;
  }
  return std::nullopt;
}

bool has_word(std::string_view heading, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(single_words_of(heading), [&](const std::string& word) {
    return std::ranges::count(wanted, word) > 0;
  });
}

bool names_a_time(std::string_view heading) {
  return unit_in(heading) || has_word(heading, {"time", "duration", "latency", "elapsed", "took",
                                                "dt", "runtime", "walltime"});
}

bool names_a_step_time(std::string_view heading) {
  return has_only_words(
      heading, {"time", "duration", "latency", "elapsed", "took", "dt", "step", "iter", "iteration",
                "it", "batch", "per", "train", "training", "cost", "last", "response", "in"});
}

bool names_a_duration(std::string_view heading) {
  return !has_word(heading, {"cum", "cumulative", "accumulated", "since"}) &&
         has_word(heading, {"duration", "latency", "took", "dt", "step", "iter", "iteration", "it",
                            "batch", "per", "response"});
}

bool names_a_clock(std::string_view heading) {
  return !names_a_duration(heading) &&
         has_word(heading, {"elapsed", "total", "cum", "cumulative", "accumulated", "since", "wall",
                            "walltime", "clock", "uptime", "runtime"});
}

bool names_time_left(std::string_view heading) {
  return has_word(heading, {"eta", "remaining", "remain", "left", "estimated"});
}

bool names_an_average(std::string_view heading) {
  return has_word(heading, {"avg", "average", "mean", "ema", "smoothed"});
}

bool names_a_part(std::string_view heading) {
  return has_word(heading, {"data", "load", "loading", "dataloader", "reader", "forward", "fwd",
                            "backward", "bwd", "optimizer", "comm", "io", "eval", "checkpoint"});
}

bool names_a_rate(std::string_view heading) {
  const std::vector<std::string> words = words_of(heading);
  if (words.empty()) return false;
  const std::size_t slash = words.back().rfind('/');
  if (slash != std::string::npos) return ns_per_unit(words.back().substr(slash + 1)).has_value();
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "per" && ns_per_unit(words[i])) return true;
  }
  return has_word(words.back(), {"throughput", "qps", "fps", "hz", "tps", "ips", "wps", "ups"});
}

bool names_an_instant(std::string_view heading) {
  return has_word(heading, {"timestamp", "start", "end", "date", "datetime", "stamp"});
}

bool names_a_step(std::string_view heading) {
  const std::vector<std::string> words = single_words_of(heading);
  return !words.empty() && !names_a_time(heading) &&
         has_word(words.back(), {"step", "steps", "iter", "iteration", "it", "batch"});
}

bool names_a_metric(std::string_view heading) {
  return !names_a_time(heading) &&
         has_word(heading, {"loss", "lr", "learning", "acc", "accuracy", "norm", "ppl", "mfu",
                            "mem", "memory", "epoch", "step", "iter", "iteration"});
}

bool names_an_outcome(std::string_view heading) {
  return !names_a_time(heading) &&
         has_word(heading,
                  {"error", "err", "exception", "failure", "failed", "success", "ok", "succeeded",
                   "passed", "status", "code", "returncode", "outcome", "result"});
}

}  // namespace stepbench::timings
