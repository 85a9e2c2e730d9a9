#pragma once

namespace halokit {

/// What an operation makes of a sample that is NaN.
enum class NanPolicy {
  propagate,  ///< Every result that it has a part in is NaN.
  skip,       ///< It is missing, and results come from the other samples. So is a fill that is NaN.
};

}  // namespace halokit
