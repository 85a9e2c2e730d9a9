/* Sharpens raw 8-bit RGB: sharpen WIDTH HEIGHT < photo.rgb > sharp.rgb */
#include <stdio.h>
#include <stdlib.h>

#include "unsharp.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int64_t width = atoll(argv[1]), height = atoll(argv[2]), stride = 3 * width;
  uint8_t* const photo = calloc(height, stride);
  uint8_t* const sharp = calloc(height, stride);
  if (photo == NULL || sharp == NULL || fread(photo, stride, height, stdin) != (size_t)height) return 1;
  if (unsharp(width, height, photo, stride, 1.5, sharp, stride) != 0) {
    fprintf(stderr, "%s\n", unsharp_error());
    return 1;
  }
  return fwrite(sharp, stride, height, stdout) != (size_t)height;
}
