#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the heading of a column, or the label of a value in a log, says about it.
namespace stepbench::timings {

/// A heading's words, in lower case.
std::vector<std::string> words_of(std::string_view heading);
bool has_word(std::string_view heading, std::initializer_list<std::string_view> wanted);

/// The unit in a heading such as "time (ms)" or "step_us".
std::optional<double> unit_in(std::string_view heading);

bool names_a_time(std::string_view heading);       ///< "latency", "data_ms"
bool names_a_step_time(std::string_view heading);  ///< "time", "step_ms"; not a part, as "data_ms"
bool names_a_duration(std::string_view heading);   ///< "latency", "step_time": of one event each
bool names_a_clock(std::string_view heading);      ///< "elapsed", "total_time": may be cumulative
bool names_time_left(std::string_view heading);    ///< "eta"
bool names_an_average(std::string_view heading);   ///< "avg_time"
/// Such as `data_time`, which is only a part of a step.
bool names_a_part(std::string_view heading);
bool names_a_rate(std::string_view heading);      ///< "it/s"
bool names_an_instant(std::string_view heading);  ///< "start_time"
bool names_a_step(std::string_view heading);      ///< "step", "global_step", "iter"
bool names_a_metric(std::string_view heading);    ///< "loss", "lr"
bool names_an_outcome(std::string_view heading);  ///< "error", "status", "success"

}  // namespace stepbench::timings
