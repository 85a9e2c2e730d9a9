#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <vector>

#include "core/lru_cache.h"
#include "core/views.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "fft/sine.h"
#include "gain_variants.h"
#include "ops/stencil/solver.h"

namespace halokit {
namespace {

/// A step shrinks a frequency by the sum of the rates of its column and its row. Those of the columns come
/// first. The rows of a volume are those of all its planes.
std::vector<double> decay_rates(const std::vector<std::int64_t>& sides) {
  const auto along = [&](std::int64_t size, std::int64_t k) {
    const double sine =
        std::sin(std::numbers::pi / 2 * static_cast<double>(k + 1) / static_cast<double>(size + 1));
    return sine * sine * 2 / static_cast<double>(sides.size());
  };
  std::vector<double> rates;
  for (std::int64_t x = 0; x < sides.back(); ++x) rates.push_back(along(sides.back(), x));
  const bool is_volume = sides.size() == 3;
  const std::int64_t height = sides[sides.size() - 2];
  for (std::int64_t row = 0; row < (is_volume ? sides[0] : 1) * height; ++row)
    rates.push_back(along(height, row % height) + (is_volume ? along(sides[0], row / height) : 0));
  return rates;
}

/// Those of the last few sizes are kept, since their sines take a good part of a small call on a GPU.
struct DecayRates {
  std::vector<std::int64_t> sides;
  std::vector<double> values = decay_rates(sides);

  static std::shared_ptr<const DecayRates> of(const std::vector<std::int64_t>& sides) {
    return process_wide([] { return LruCache<DecayRates>(4); })
        .find_or_add([&](const DecayRates& kept) { return kept.sides == sides; },
                     [&] { return std::make_shared<DecayRates>(DecayRates{sides}); });
  }
};

/// Outermost first.
std::vector<std::int64_t> sides_of(const Workspace& space) {
  const auto [rows, columns, channels] = space.start.shape;
  return space.recurrence.in_volume ? std::vector{rows, columns, channels} : std::vector{rows, columns};
}

double transform_flops(Shape plane) {
  const auto samples = static_cast<double>(plane.samples());
  return 5 * samples * std::log2(4 * samples);
}

class SpectralSolver final : public Solver {
 public:
  SpectralSolver(const Workspace& space, bool to_limit)
      : space_(space),
        to_limit_(to_limit),
        sides_(sides_of(space)),
        plane_{space.start.shape.samples() / sides_.back(), sides_.back()},
        variant_(space.call.choose(variants::gain, space.start.dtype)),
        transform_(space.call, sides_, space.start.dtype),
        rates_(DecayRates::of(sides_)),
        rates_there_(space.call, view(rates_->values.data(), {1, std::ssize(rates_->values)})) {
    if (!to_limit && !same_samples(space.start, space.source))
      start_transform_.emplace(space.call, sides_, space.start.dtype);
  }

  ConstBatch advance(std::int64_t done, std::int64_t steps) override {
    const Call& call = space_.call;
    double scale = 1;
    for (const std::int64_t side : sides_) scale *= 2 / static_cast<double>(side + 1);
    for (std::int64_t c = 0; c < space_.start.items; ++c) {
      const ConstView source = transform_.run(call, rows_of(space_.source, c));
      const ConstView start =
          start_transform_ ? start_transform_->run(call, rows_of(space_.start, c)) : source;
      const View target = writable(rows_of(space_.target, c));
      launch(call, variant_, Buffer(start), Buffer(source), Buffer(rates_there_.view()),
             to_limit_ ? -1 : done + steps, scale, scale * space_.recurrence.source_scale, Buffer(target));
      convert(call, transform_.run(call, target), target);
      flops_ += (start_transform_ ? 3 : 2) * transform_flops(plane_);
    }
    return space_.target;
  }

  [[nodiscard]] std::int64_t stride(std::int64_t done, bool watched) const override {
    return watched ? std::max<std::int64_t>(done, 16) : std::numeric_limits<std::int64_t>::max();
  }

  void describe(Report& report) const override {
    report.method = to_limit_ ? "exact" : "spectral";
    report.variant = halokit::describe(variant_);
    report.flops += flops_;
  }

 private:
  [[nodiscard]] ConstBatch rows_of(const ConstBatch& batch, std::int64_t item) const {
    const ConstBatch one = crop_items(batch, item, 1);
    return sides_.size() == 2 ? one
                              : ConstBatch(dense_view(writable(one).data, plane_, one.dtype, one.memory));
  }

  Workspace space_;
  bool to_limit_;
  std::vector<std::int64_t> sides_;
  Shape plane_;
  const variants::gain_variant& variant_;
  fft::SineTransform transform_;
  std::optional<fft::SineTransform> start_transform_;
  std::shared_ptr<const DecayRates> rates_;
  Constants rates_there_;
  double flops_ = 0;
};

/// Work for each sample of a transform, which grows with the factors of its length until Bluestein's method
/// is less.
double work_along(std::int64_t size) {
  const double by_bluestein = 10 * std::log2(4 * size);
  double work = 8;
  std::int64_t rest = size + 1;
  for (std::int64_t factor = 2; factor < 128; ++factor) {
    for (; rest % factor == 0; rest /= factor) work += static_cast<double>(factor);
  }
  return rest > 1 ? by_bluestein : std::min(work, by_bluestein);
}

}  // namespace

std::unique_ptr<Solver> spectral_solver(const Workspace& space, bool to_limit) {
  return std::make_unique<SpectralSolver>(space, to_limit);
}

double spectral_seconds(Shape shape, DType dtype, int threads) {
  const double work = static_cast<double>(shape.rows * shape.columns) *
                      (work_along(shape.rows) + work_along(shape.columns)) *
                      (dtype == DType::float64 ? 2 : 1);
  return static_cast<double>(shape.channels) *
         (threads == 0 ? 70e-6 + work / 0.7e12 : 30e-6 + work / (3.7e9 * parallel_gain(threads)));
}

}  // namespace halokit
