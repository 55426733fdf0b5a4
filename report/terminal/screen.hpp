#pragma once

namespace stepbench {

/// The screen that a report is laid out for.
struct Terminal {
  int width = 100;
  bool color = false;
  bool detail = false;  ///< every table, and each one whole
};

}  // namespace stepbench
