#pragma once

#include <filesystem>
#include <vector>

#include "stepbench/harness/doctor/check.hpp"
#include "stepbench/tracers/cupti/driver.hpp"
#include "stepbench/tracers/cupti/library_search.hpp"

namespace stepbench {

/// The clock and perf events. `root` holds proc/ and sys/.
std::vector<Check> check_host(const std::filesystem::path& root = "/");

/// The driver, the runtime, CUPTI, their versions and the permissions, from files and from what
/// the driver said. Calls no CUPTI. `cupti` is the user's choice, if not empty.
std::vector<Check> check_cuda_files(const cuda::SearchContext& context, const cuda::Driver& driver,
                                    const std::filesystem::path& cupti = {});

/// Subscribes to CUPTI, traces a little real work on the first GPU, and reads its clocks.
std::vector<Check> check_cuda_tracing(const cuda::Driver& driver,
                                      const std::filesystem::path& cupti = {});

bool healthy(const std::vector<Check>& checks);

}  // namespace stepbench
