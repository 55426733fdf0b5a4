#pragma once

namespace stepbench {

/// The screen that a report is laid out for.
struct Terminal {
  int width = 100;
  bool color = false;
};

}  // namespace stepbench
