#pragma once

namespace halokit {

/// How an image `a b c d` continues outside, however far. The names are those of `scipy.ndimage`.
enum class Border {
  constant,  ///< k k k | a b c d | k k k, with k the fill value
  nearest,   ///< a a a | a b c d | d d d
  reflect,   ///< c b a | a b c d | d c b
  mirror,    ///< d c b | a b c d | c b a
  wrap,      ///< b c d | a b c d | a b c
};

}  // namespace halokit
