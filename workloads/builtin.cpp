#include "stepbench/workloads/builtin.hpp"
void stepbench::register_builtin_workloads() {}
