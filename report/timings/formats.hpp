#pragma once

#include "stepbench/report/timings/timings.hpp"

namespace stepbench::timings {

std::vector<Timings> from_json(std::string_view text, const TimingsOptions& options);
Timings from_table(std::string_view text, const TimingsOptions& options);

}  // namespace stepbench::timings
