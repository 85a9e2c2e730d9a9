/* camera WIDTH HEIGHT: reads an RGB picture, and writes it blurred, sharpened and rotated. */

#include <stdio.h>
#include <stdlib.h>

#include "blur.h"
#include "turn.h"
#include "unsharp.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int64_t width = atoi(argv[1]), height = atoi(argv[2]), row = 3 * width;
  const size_t bytes = row * height;
  uint8_t *const photo = malloc(bytes), *const out = malloc(3 * bytes);
  if (fread(photo, bytes, 1, stdin) != 1) return 2;
  if (blur(photo, width, height, row, out, row) != 0) return 1;
  if (unsharp(width, height, photo, row, 1.5, out + bytes, row) != 0) return 1;
  if (turn(photo, width, height, row, 12, out + 2 * bytes, row) != 0) return 1;
  return fwrite(out, bytes, 3, stdout) != 3;
}
