#pragma once

#include <vector>

#include "stepbench/trace/trace_index.hpp"

namespace stepbench::testing {

inline std::vector<Link> links_of(const Trace& trace, LinkKind kind) {
  std::vector<Link> links;
  TraceIndex{trace}.for_each_link([&](const Link& link) {
    if (link.kind == kind) links.push_back(link);
  });
  return links;
}

inline std::size_t count_links(const Trace& trace, LinkKind kind) {
  return links_of(trace, kind).size();
}

}  // namespace stepbench::testing
