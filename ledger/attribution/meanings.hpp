#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "stepbench/ledger/attribution/rules.hpp"
#include "stepbench/trace/families.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench::attribution {

/// What the events of one name are to the attribution. Its texts point into the trace's names.
struct Meaning {
  enum class Kind : std::uint8_t {
    plain,
    layer,   ///< one of our own hooks saw the call; `path` and `type` are set
    module,  ///< PyTorch's profiler saw it, which knows only its `type`
    region,  ///< compiled by torch.compile
    sync,
    token,
    frame,  ///< a Python function
    span,   ///< the user's own
  };

  Kind kind = Kind::plain;
  std::string_view path{};
  std::string_view type{};
  std::optional<StepPhase> phase{};
  Family family = Family::none;
  bool scoped = false;  ///< the name starts with name scopes
  bool stage = false;   ///< it is a stage, if it is within a fetch
};

/// By name. `own` says that the trace's light events are spans of ours.
std::vector<Meaning> meanings_of(const Trace& trace, bool own);

}  // namespace stepbench::attribution
