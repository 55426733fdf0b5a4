#include "stepbench/ledger/figures/token_figures.hpp"

#include <algorithm>

#include "stepbench/trace/conventions.hpp"

namespace stepbench {
namespace {

void add_request(Ns sent_ns, Ns end_ns, const TokenCount& tokens, TokenSeries& series) {
  if (tokens.count == 0) return;
  auto& request = series.requests.emplace_back(TokenSeries::Request{
      static_cast<double>(end_ns - sent_ns), static_cast<double>(tokens.first_ns - sent_ns)});
  if (tokens.count > 1)
    request.tpot_ns = static_cast<double>(tokens.last_ns - tokens.first_ns) /
                      static_cast<double>(tokens.count - 1);
  series.tokens += static_cast<double>(tokens.count);
}

std::optional<TokenTimes> summary_of(const std::vector<double>& times_ns) {
  if (times_ns.empty()) return std::nullopt;
  const stats::Summary all = stats::summarize(times_ns);
  return TokenTimes{all.n, all.median_ns, all.mean_ns, all.p90_ns, all.p99_ns};
}

std::optional<double> time_of(const TokenSeries::Request& request, std::string_view metric) {
  if (metric == "itl") return std::nullopt;
  return metric == "tpot"   ? request.tpot_ns
         : metric == "ttft" ? request.ttft_ns
                            : request.latency_ns;
}

}  // namespace

std::vector<double> TokenSeries::times_of(std::string_view metric) const {
  if (metric == "itl") return gaps_ns;
  std::vector<double> times;
  for (const Request& request : requests) {
    if (const auto time = time_of(request, metric)) times.push_back(*time);
  }
  return times;
}

TokenSeries token_series(const Trace& trace) {
  std::vector<std::pair<TrackId, Ns>> marks;
  for (const Event& event : trace.events) {
    if (event.category == Category::group && trace.names[event.name] == conventions::token)
      marks.emplace_back(event.track, event.start_ns);
  }
  TokenSeries series;
  if (marks.empty()) return series;
  std::ranges::sort(marks);
  for (const Step& step : trace.steps) {
    if (step.phase != Phase::measured) continue;
    TokenCount tokens;
    for (auto mark = std::ranges::lower_bound(marks, std::pair{step.track, step.start_ns});
         mark != marks.end() && *mark <= std::pair{step.track, step.end_ns}; ++mark) {
      if (tokens.count++ == 0) tokens.first_ns = tokens.last_ns = mark->second;
      if (tokens.count > 1)
        series.gaps_ns.push_back(static_cast<double>(mark->second - tokens.last_ns));
      tokens.last_ns = mark->second;
    }
    add_request(step.start_ns, step.end_ns, tokens, series);
    series.elapsed_ns += static_cast<double>(step.wall_ns());
  }
  return series;
}

TokenSeries token_series(const ServedLoad& load) {
  TokenSeries series{.elapsed_ns = static_cast<double>(load.elapsed_ns)};
  for (const Query& query : load.queries)
    add_request(load.rate ? query.arrival_ns : query.start_ns, query.end_ns, query.tokens, series);
  if (load.trace && !series.requests.empty()) series.gaps_ns = token_series(*load.trace).gaps_ns;
  return series;
}

std::optional<Tokens> token_figures(const TokenSeries& series) {
  if (series.requests.empty() || series.elapsed_ns <= 0) return std::nullopt;
  return Tokens{series.tokens / static_cast<double>(series.requests.size()),
                series.tokens / series.elapsed_ns * 1e9, *summary_of(series.times_of("ttft")),
                summary_of(series.gaps_ns), summary_of(series.times_of("tpot"))};
}

double goodput_of(const TokenSeries& series, const std::vector<Slo>& slos) {
  const auto good =
      std::ranges::count_if(series.requests, [&](const TokenSeries::Request& request) {
        return std::ranges::all_of(slos, [&](const Slo& slo) {
          return time_of(request, slo.metric).value_or(0) <= slo.limit_ns;
        });
      });
  return static_cast<double>(good) / series.elapsed_ns * 1e9;
}

}  // namespace stepbench
