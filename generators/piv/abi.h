#pragma once

#include <array>

/// Frames are (x, y, plane), where pair p has planes 2p and 2p + 1. So are fields of displacements, with a
/// plane for each component. Records of windows or of pixels are (x, y, field, pair).
namespace halokit::abi {

/// The sides of a correlation plane, and the widths of frames and of records, are multiples of this.
constexpr int piv_unit = 16;

/// What `interrogate` says about a window. A pixel counts if it is finite in both frames.
struct WindowFacts {
  std::array<float, 2> means;  ///< Of the two deformed frames.
  float deformed_pixels;       ///< Those that count.
  float original_pixels;       ///< Likewise, in the frames as they were.
  float range;                 ///< The lesser of those two frames' max - min.
};

/// A peak of a correlation plane, refined by a Gaussian through three points along each axis.
struct PlanePeak {
  float x, y;
  float height;  ///< Of its highest point.
  float summit;  ///< Of that Gaussian, as if the windows overlapped wholly.
  float spread;  ///< Its variance.
};

/// What `displacement` says about a correlation plane. Each peak lies outside the 5x5 points around the
/// higher.
struct WindowPeaks {
  std::array<PlanePeak, 2> peaks;
  float third_height;
};

template <class Record>
constexpr int floats_in = sizeof(Record) / sizeof(float);

/// The values of `PivStatus`.
enum StatusCode { status_ok, status_outlier, status_blank, status_masked };

/// Stands for a component that is absent.
constexpr float unmeasured = 1e30F;

/// A window's two peaks as vectors. Those that fail a threshold or a limit are unmeasured.
enum Candidate { first_u, first_v, second_u, second_v, first_quality, window_status, candidate_fields };
/// After the median test. The peak is 0 or 1.
enum Tested { tested_u, tested_v, tested_peak, tested_fields };

/// In pixels, with y down. The place is that of the window's data, from its centre.
enum VectorField {
  vector_x,
  vector_y,
  vector_u,
  vector_v,
  vector_quality,
  vector_status,
  vector_uncertainty,
  vector_correlation,
  vector_raw_u,
  vector_raw_v,
  vector_fields
};

/// With g the gradient of the two deformed frames' mean and t their difference, the products of two of them.
enum FlowTerm { term_xx, term_xy, term_yy, term_xt, term_yt, term_tt, flow_terms };
enum PixelField { pixel_u, pixel_v, pixel_uncertainty, pixel_quality, pixel_status, pixel_fields };
enum FlowStage { stage_terms, stage_step, stage_result };

/// What `adjust_frames` makes of a frame a, another b, and a's mean m and variance s^2.
enum Adjustment {
  adjust_add,
  adjust_greater,
  adjust_subtract,
  adjust_square,     ///< a^2
  adjust_cap,        ///< min(a, m + factor * s)
  adjust_normalise,  ///< a / sqrt(b + factor * s^2)
};

/// `frame_moments` first adds up the pixels that are a multiple of this apart.
constexpr int moment_spacing = 64;
constexpr int moment_powers = 3;  ///< 0, 1 and 2.

}  // namespace halokit::abi
