#include "stepbench/tracers/formats/several_ranks.hpp"

#include <fmt/format.h>

#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {

void check_rank_count(std::size_t count) {
  if (count > max_ranks_in_file)
    throw BadTrace(fmt::format("it has more than the limit of {} ranks", max_ranks_in_file));
}

std::vector<TraceFile> finish_ranks(std::deque<TraceFile>& ranks,
                                    const std::function<void(std::size_t)>& finish) {
  std::vector<TraceFile> finished;
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    try {
      finish(i);
      finished.push_back(std::move(ranks[i]));
    } catch (const NoSuchStep& error) {
      if (finished.empty() && i + 1 == ranks.size()) throw;
      notes.push_back(
          fmt::format("left out rank {}: {}", ranks[i].source.rank.value_or(0), error.what()));
    }
  }
  for (TraceFile& file : finished) file.notes.insert(file.notes.end(), notes.begin(), notes.end());
  return finished;
}

}  // namespace stepbench::formats
