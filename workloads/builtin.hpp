#pragma once
namespace stepbench {
void register_builtin_workloads();
}
