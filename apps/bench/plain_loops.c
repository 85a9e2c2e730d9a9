/* What one would write by hand for emitted.py's jobs, on dense grey images. The edges are left out. */

#include <stdint.h>
#include <stdlib.h>

#define SOBEL(name, Out)                                                                                 \
  void name(const uint8_t* restrict in, int64_t width, int64_t height, Out* restrict out) {              \
    for (int64_t y = 1; y < height - 1; ++y) {                                                           \
      const uint8_t *const row = in + y * width, *const above = row - width, *const below = row + width; \
      for (int64_t x = 1; x < width - 1; ++x)                                                            \
        out[y * width + x] =                                                                             \
            above[x + 1] - above[x - 1] + 2 * (row[x + 1] - row[x - 1]) + below[x + 1] - below[x - 1];   \
    }                                                                                                    \
  }

SOBEL(sobel_int16, int16_t)
SOBEL(sobel_float32, float)

/* Sigma 1. */
static const float taps[9] = {0.000133831F, 0.00443186F, 0.0539911F,  0.241971F,   0.398943F,
                              0.241971F,    0.0539911F,  0.00443186F, 0.000133831F};

#define GAUSSIAN(name, Sample, half)                                                          \
  void name(const Sample* restrict in, int64_t width, int64_t height, Sample* restrict out) { \
    float* restrict const sums = malloc(width * sizeof(float));                               \
    for (int64_t y = 4; y < height - 4; ++y) {                                                \
      for (int64_t x = 0; x < width; ++x) {                                                   \
        float sum = 0;                                                                        \
        for (int j = 0; j < 9; ++j) sum += taps[j] * in[(y + j - 4) * width + x];             \
        sums[x] = sum;                                                                        \
      }                                                                                       \
      for (int64_t x = 4; x < width - 4; ++x) {                                               \
        float sum = half;                                                                     \
        for (int i = 0; i < 9; ++i) sum += taps[i] * sums[x + i - 4];                         \
        out[y * width + x] = sum;                                                             \
      }                                                                                       \
    }                                                                                         \
    free(sums);                                                                               \
  }

GAUSSIAN(gaussian_uint8, uint8_t, 0.5F)
GAUSSIAN(gaussian_float32, float, 0)
