#pragma once

#include <string>

#include "exec/call.h"

namespace halokit {

constexpr double nanosecond = 1e-9;
constexpr double picosecond = 1e-12;

/// How fast a device does each kind of work, in seconds a unit with all its threads. `halokit bench methods`
/// shows how well they predict.
struct Rates {
  DType dtype;
  bool gpu;
  int threads;         ///< That can share a job; 1 for a GPU.
  double launch;       ///< Starting a kernel or a parallel loop.
  double sample;       ///< Reading a sample and writing one, beyond the cache.
  double tap;          ///< A multiply-add in a band.
  double lone_tap;     ///< One that has a load to itself.
  double fft_point;    ///< Everything that is done to a point of a 256x256 tile.
  double fused_point;  ///< The same for a fused transform of 4096 complex points.

  static Rates of(const Call& call, DType dtype);
  static Rates cpu(Target level, int threads, DType dtype);
  /// For `Executor::on_best_device`.
  static Rates expected(const Call& cpu, bool on_gpu, DType dtype) {
    return on_gpu ? cuda(nullptr, dtype) : of(cpu, dtype);
  }
  /// `gpu` is null before CUDA has started; the model then assumes the fastest card it knows.
  static Rates cuda(const GpuInfo* gpu, DType dtype);
};

/// What a job is expected to take on one device, without transfers or start-up.
struct Cost {
  double seconds = 0;
  bool needs_cufft = false;
};

/// Of memory traffic and arithmetic, which overlap only in part.
inline double overlapped(const Rates& rates, double memory, double arithmetic) {
  return std::max(memory, arithmetic) + (rates.gpu ? 0.3 : 0.6) * std::min(memory, arithmetic);
}

/// What host data costs on its way through the GPU, both directions together.
double transfer_seconds(std::int64_t bytes, int threads);

/// What is left of starting CUDA.
double startup_seconds(bool with_cufft);

/// Why this call cannot use cuFFT; empty if it can. Loads it.
std::string cufft_problem(const Call& call);

}  // namespace halokit
