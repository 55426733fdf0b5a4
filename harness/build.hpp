#pragma once

/// Whether the file being compiled is optimised and free of sanitizers. A macro, because it has to
/// describe the user's code where it is used, not the library's.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define STEPBENCH_OPTIMIZED true
#else
#define STEPBENCH_OPTIMIZED false
#endif
