#define CATCH_CONFIG_RUNNER
#include <cstdio>
#include <cstdlib>

#include "catch.h"
#include "halokit/machine.h"

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  if (std::getenv("HALOKIT_TEST_GPU") != nullptr && !halokit::cuda_info().problem.empty()) {
    std::printf("GPU tests skipped: %s\n", halokit::cuda_info().problem.c_str());
    return skipped;
  }
  return Catch::Session().run(argc, argv);
}
