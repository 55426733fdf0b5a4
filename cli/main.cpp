#include "stepbench/cli/bench_main.hpp"

int main(int argc, char** argv) { return stepbench::bench_main(argc, argv); }
