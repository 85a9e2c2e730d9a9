// Prints a ramp's gradient, by a kernel that the build emitted.

#include <cstdio>

#include "gradient.h"

int main() {
  const float ramp[] = {0, 1, 4, 9};
  float out[4];
  if (gradient(ramp, 4, 1, 4, out, 4) != 0) return 1;
  std::printf("%.1f %.1f %.1f %.1f\n", out[0], out[1], out[2], out[3]);
}
