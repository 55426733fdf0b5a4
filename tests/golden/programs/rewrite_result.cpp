// Loads a saved result and prints it again as JSON: rewrite_result RUN

#include <iostream>
#include <stepbench/stepbench.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  stepbench::write_json(stepbench::load(argv[1]), std::cout);
}
