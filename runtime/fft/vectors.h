#pragma once

#include <ducc0/fft/fft1d_impl.h>

#include <array>
#include <cstring>
#include <utility>

namespace halokit::fft {

/// ducc runs one transform in each lane of a vector. This moves samples in and out of such vectors.
template <class T>
struct Vectors {
  using Ducc = ducc0::detail_fft::fft1d_simd<T>;
  static constexpr std::size_t lanes = Ducc::size();
  using Vector [[gnu::vector_size(lanes * sizeof(T)), gnu::may_alias]] = T;

  struct Square {
    Vector rows[lanes];
  };

  static Vector load(const T* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }

  static void store(T* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }

  /// Swaps the off-diagonal blocks at each scale.
  template <std::size_t scale = lanes / 2>
  static void transpose(Square& square) {
    if constexpr (scale > 0) {
#pragma GCC unroll 8
      for (std::size_t row = 0; row < lanes; ++row) {
        if ((row & scale) == 0) {
          swap_blocks<scale>(square.rows[row], square.rows[row | scale], std::make_index_sequence<lanes>());
        }
      }
      transpose<scale / 2>(square);
    }
  }

 private:
  template <std::size_t scale, std::size_t... lane>
  static void swap_blocks(Vector& upper, Vector& lower, std::index_sequence<lane...>) {
    const Vector first =
        __builtin_shufflevector(upper, lower, ((lane & scale) != 0 ? lanes + lane - scale : lane)...);
    lower = __builtin_shufflevector(upper, lower, ((lane & scale) != 0 ? lanes + lane : lane + scale)...);
    upper = first;
  }
};

}  // namespace halokit::fft
