#pragma once

#include "bench/cases.h"

namespace halokit::bench {

/// A job that takes a dense stack of images to another of the same shape and type.
struct Stack {
  std::string name;
  std::int64_t images;
  Shape image;
  DType dtype;
  std::function<void(const nd::ConstView&, const nd::View&, const Execution&)> run;
};

Job prepare_stack(const Stack& stack, Device device);

/// Jobs for a `Stack`: a convolution with a random square kernel, and a rotation by 37 degrees.
decltype(Stack::run) random_filter(std::int64_t side);
decltype(Stack::run) rotation(Interpolation interpolation = Interpolation::linear);

}  // namespace halokit::bench
