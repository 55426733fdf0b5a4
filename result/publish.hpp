#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Takes secrets, absolute paths and the names of users and machines out of every text in the
/// result; see docs/safety.md. Its trace is left alone. Doing it again changes nothing.
void make_public(Result& result);

/// The same for a workload's parameters. What it hides is known as a secret from then on.
void make_public(Settings& parameters);

/// The same for the names and the source files in a trace.
void make_public(Trace& trace);

}  // namespace stepbench
