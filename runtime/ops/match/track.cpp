#include "halokit/track.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <iterator>

#include "core/views.h"
#include "exec/executor.h"
#include "ops/match/region.h"
#include "ops/match/rescaled.h"
#include "ops/match/scorer.h"
#include "ops/match/specialize.h"
#include "ops/match/vote.h"

namespace halokit {
namespace {

/// What a frame takes on a GPU with its transfers, and the run over which its start-up is weighed.
constexpr double gpu_frame_seconds = 40e-6;
constexpr double expected_frames = 1000;

constexpr std::int64_t max_search = 4095;
constexpr double max_coordinate = 1 << 28;

bool is_coordinate(Point point) {
  return std::abs(point.x) < max_coordinate && std::abs(point.y) < max_coordinate;
}

Offset rounded(Point point) {
  return {static_cast<std::int64_t>(std::floor(point.x + 0.5)),
          static_cast<std::int64_t>(std::floor(point.y + 0.5))};
}

void check_options(Point center, Offset search, const TrackerOptions& options, std::size_t templates) {
  if (!is_coordinate(center)) fail("the center {},{} is not a place in a frame", center.x, center.y);
  if (std::min(search.x, search.y) < 0 || std::max(search.x, search.y) > max_search)
    fail("the search must be from 0 to {} pixels each way, not {},{}", max_search, search.x, search.y);
  if (!(options.vote >= 0 && options.vote <= 1)) fail("vote must be from 0 to 1, not {}", options.vote);
  if (!(std::abs(options.min_score) <= 1)) fail("min_score must be from -1 to 1, not {}", options.min_score);
  if (!(options.blur >= 0 && options.blur <= 1000)) fail("blur must be from 0 to 1000, not {}", options.blur);
  if (!options.targets.empty() && options.targets.size() != templates)
    fail("there are {} templates, but {} targets", templates, options.targets.size());
}

Samples smoothed(const Samples& pattern, const std::vector<double>& taps, std::string_view name) {
  const std::int64_t length = std::ssize(taps);
  if (length == 1) return pattern;
  if (std::min(pattern.shape.rows, pattern.shape.columns) <= length)
    fail("the {} is {}, but this blur needs sides of over {}", name, describe(pattern.shape), length);
  Samples result = pattern;
  for (const Shape kernel : {Shape{length, 1}, Shape{1, length}}) {
    const Samples before = result;
    result.shape = convolve_shape(before.shape, kernel, Mode::valid);
    result.values.resize(result.shape.samples());
    correlate(before.view(), view(taps.data(), kernel), view(result.values.data(), result.shape),
              {.mode = Mode::valid, .method = ConvolveMethod::direct}, {Device::cpu, 1});
  }
  return result;
}

/// Numbers the runs, so that none replays the graph of one that is gone.
std::atomic<std::uint64_t> runs_begun{0};

/// What a tracker holds on its device for frames of one kind.
struct Run {
  Call call;
  DType dtype;
  Memory memory;
  RegionFeed feed;
  std::deque<Scorer> scorers{};
  /// On the host. A GPU writes them to pinned memory.
  std::vector<StripSummary> summaries{};
  std::optional<Pinned> pinned{};
  std::uint64_t number = runs_begun++;
  std::string graph_key{};

  [[nodiscard]] void* summary_memory() { return pinned ? pinned->data() : summaries.data(); }
};

}  // namespace

class Tracker::State {
 public:
  State(std::span<const ConstView> templates, Point center, Offset search, const TrackerOptions& options,
        const Execution& execution)
      : options_(options),
        asked_search_(search),
        search_(search),
        device_(execution.device),
        threads_(Call::on_cpu(execution).threads),
        overrides_(execution.overrides) {
    check_options(center, search, options, templates.size());
    center_ = rounded(center);
    taps_ = blur_taps(options.blur);
    std::vector<Samples> samples;
    for (std::size_t t = 0; t < templates.size(); ++t) {
      const std::string name = template_name(t, templates.size());
      samples.push_back(smoothed(fetch_plane(templates[t], name, execution), taps_, name));
      const Shape shape = templates[t].shape;
      const Point last{static_cast<double>(shape.columns - 1), static_cast<double>(shape.rows - 1)};
      const Point target = options.targets.empty() ? Point{last.x / 2, last.y / 2} : options.targets[t];
      if (!(target.x >= -0.5 && target.x <= last.x + 0.5 && target.y >= -0.5 && target.y <= last.y + 0.5))
        fail("the target {},{} lies outside the {}, which is {}", target.x, target.y, name, describe(shape));
      looks_.push_back({shape, target});
    }
    groups_ = group_templates(samples, {});
    sightings_.resize(templates.size());
  }

  TrackResult update(const ConstView& frame, const Execution& execution) {
    check_plane(frame, "frame");
    if (!frame_shape_) lay_out_region(frame.shape);
    check_frame(frame);
    const bool same_kind = frame_shape_ && run_ && run_->dtype == frame.dtype && run_->memory == frame.memory;
    // A run stays on its device, unless that was a free choice and fails.
    const auto cost = [&](const Call& cpu, bool on_gpu) {
      if (same_kind) return Cost{on_gpu == run_->call.on_gpu() ? 0 : HUGE_VAL};
      return Cost{on_gpu ? gpu_frame_seconds : cpu_seconds(cpu, frame.dtype)};
    };
    Executor::on_best_device(where(execution, same_kind), frame, {.calls = expected_frames}, cost,
                             Capture::refused, [&](const Executor& executor) {
                               const Call& call = executor.call();
                               if (!same_kind || !run_ || call.queue.gpu != run_->call.queue.gpu)
                                 begin_run(call, frame);
                               executor.timed([&] { look(call, frame); });
                             });
    frame_shape_ = frame.shape;
    const TrackResult result = ballot_.count(sightings_, options_);
    if (options_.follow && result.status != TrackStatus::lost) center_ = rounded({result.x, result.y});
    return result;
  }

 private:
  /// A template before any blur, which leaves the place of its top-left pixel in a search as it is.
  struct Look {
    Shape shape;
    Point target;
  };

  [[nodiscard]] Shape positions() const { return {2 * search_.y + 1, 2 * search_.x + 1}; }

  /// The top-left pixel of a template's first window, relative to the centre of the search.
  [[nodiscard]] Offset corner_of(std::size_t index) const {
    const Offset target = rounded(looks_[index].target);
    return {-target.x - search_.x, -target.y - search_.y};
  }

  /// The region holds every window of every template. Those of a group start at its origin.
  void lay_out_region(Shape frame) {
    // No search need reach farther than across the frame, from the first centre or from any within it.
    const auto useful = [](std::int64_t asked, std::int64_t center, std::int64_t side) {
      return std::min(asked, std::max({side, center, side - center}) + 2);
    };
    search_ = {useful(asked_search_.x, center_.x, frame.columns),
               useful(asked_search_.y, center_.y, frame.rows)};
    corner_ = {};
    origins_.clear();
    Offset end;
    for (std::size_t t = 0; t < looks_.size(); ++t) {
      const Offset corner = corner_of(t);
      corner_ = {std::min(corner_.x, corner.x), std::min(corner_.y, corner.y)};
      end = {std::max(end.x, corner.x + looks_[t].shape.columns),
             std::max(end.y, corner.y + looks_[t].shape.rows)};
    }
    region_ = {end.y + 2 * search_.y - corner_.y, end.x + 2 * search_.x - corner_.x};
    for (PatternGroup& group : groups_) {
      Offset origin = corner_of(group.members.front().index);
      for (const Pattern& member : group.members)
        origin = {std::min(origin.x, corner_of(member.index).x),
                  std::min(origin.y, corner_of(member.index).y)};
      for (Pattern& member : group.members)
        member.first = {corner_of(member.index).x - origin.x, corner_of(member.index).y - origin.y};
      origins_.push_back(origin);
    }
  }

  void check_frame(const ConstView& frame) const {
    if (frame_shape_ && frame.shape != *frame_shape_)
      fail("the frame is {}, but the first was {}", describe(frame.shape), describe(*frame_shape_));
    if (frame_shape_) return;
    const auto fits = [](std::int64_t first, std::int64_t search, std::int64_t side,
                         std::int64_t frame_side) {
      return std::max<std::int64_t>(first, 0) <= std::min(first + 2 * search, frame_side - side);
    };
    for (std::size_t t = 0; t < looks_.size(); ++t) {
      const Shape shape = looks_[t].shape;
      if (fits(center_.x + corner_of(t).x, search_.x, shape.columns, frame.shape.columns) &&
          fits(center_.y + corner_of(t).y, search_.y, shape.rows, frame.shape.rows))
        continue;
      fail("the {} {} lies outside the {} frame everywhere in the search around {},{}", describe(shape),
           template_name(t, looks_.size()), describe(frame.shape), center_.x, center_.y);
    }
  }

  [[nodiscard]] Execution where(Execution execution, bool same_kind) const {
    const Device settled = !same_kind ? device_ : run_->call.on_gpu() ? Device::cuda : Device::cpu;
    if (execution.device == Device::automatic) execution.device = device_;
    if (execution.device != Device::automatic && settled != Device::automatic && execution.device != settled)
      fail("the tracker is on another device");
    if (execution.threads == 0) execution.threads = threads_;
    if (execution.overrides == nullptr) execution.overrides = overrides_;
    return execution;
  }

  [[nodiscard]] Search search_for(DType dtype) const {
    return {positions(), dtype, MatchMethod::automatic, true};
  }

  [[nodiscard]] double cpu_seconds(const Call& cpu, DType frames) const {
    double seconds = 0;
    for (const PatternGroup& group : groups_) seconds += Scorer::seconds(cpu, group, search_for(frames));
    return seconds;
  }

  void begin_run(Call call, const ConstView& frame) {
    Stopwatch setup;
    run_.reset();
    call.lasting = true;
    std::unique_ptr<Run> run(new Run{call, frame.dtype, frame.memory, {call, frame, region_, taps_}});
    for (const PatternGroup& group : groups_) {
      if (options_.specialize) specialize_tracking(call, group, search_, run->feed.dtype());
      run->scorers.emplace_back(call, group, search_for(run->feed.dtype()));
    }
    if (call.on_gpu()) {
      run->pinned.emplace(*call.queue.gpu, std::ssize(looks_) * std::int64_t{sizeof(StripSummary)});
    } else {
      run->summaries.resize(looks_.size());
    }
    run_ = std::move(run);
    if (call.report != nullptr) call.report->startup_seconds += setup.lap();
  }

  /// Leaves the summaries of the scorer's patterns in the run's memory. `first` is their first window in the
  /// region, which is `steady` if both are the same for every such frame.
  void score(const Call& call, Scorer& scorer, const ConstView& region, Offset first, bool steady) {
    if (!steady) scorer.load(call, region, first.x, first.y, positions());
    const auto launches = [&](cuda::Queue queue) {
      if (steady) scorer.load(call.on(queue), region, first.x, first.y, positions());
      scorer.score(call.on(queue), positions(), run_->summary_memory());
    };
    if (call.report != nullptr) scorer.describe_work(positions(), *call.report);
    // Transforms wait for the stream, which a graph cannot.
    if (call.on_gpu() && scorer.traits().method == MatchMethod::direct) {
      run_->graph_key.clear();
      fmt::format_to(std::back_inserter(run_->graph_key), "track {} {} {}", run_->number, steady,
                     static_cast<const void*>(&scorer));
      cuda::run_as_graph(call.queue, run_->graph_key, std::cref(launches));
    } else {
      launches(call.queue);
    }
    call.wait();
  }

  /// Fills `sightings_`.
  void look(const Call& call, const ConstView& frame) {
    const Offset wanted{center_.x + corner_.x, center_.y + corner_.y};
    const Offset first{std::max<std::int64_t>(wanted.x, 0), std::max<std::int64_t>(wanted.y, 0)};
    const ConstView rows =
        crop_rows(frame, first.y, std::min(wanted.y + region_.rows, frame.shape.rows) - first.y);
    const ConstView seen =
        crop_columns(rows, first.x, std::min(wanted.x + region_.columns, frame.shape.columns) - first.x);
    const ConstView region = run_->feed.take(call, seen);
    const bool steady = seen.shape == region_ && run_->feed.has_own_memory();
    Call lasting = call;
    lasting.lasting = true;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const std::span summaries(static_cast<const StripSummary*>(run_->summary_memory()),
                                groups_[g].members.size());
      std::optional<Rescaled> rescaled;
      for (Scorer* scorer = &run_->scorers[g];;) {
        score(call, *scorer, rescaled ? rescaled->view() : region,
              {center_.x + origins_[g].x - first.x, center_.y + origins_[g].y - first.y},
              steady && !rescaled);
        if (!rescaled && scorer->needs_rescaling(summaries)) {
          rescaled.emplace(call, region);
        } else if (scorer->is_precise(summaries)) {
          break;
        } else {
          scorer = &scorer->more_precise(lasting);
        }
      }
      for (std::size_t t = 0; t < summaries.size(); ++t) note(groups_[g].members[t].index, summaries[t]);
    }
  }

  void note(std::size_t index, const StripSummary& summary) {
    const Neighbourhood& scores = summary.scores;
    const Point summit = summit_of(scores, looks_[index].shape);
    const Offset corner = corner_of(index);
    const Point target = looks_[index].target;
    sightings_[index] = {{static_cast<double>(center_.x + corner.x) + summary.best_x + summit.x + target.x,
                          static_cast<double>(center_.y + corner.y) + summary.best_y + summit.y + target.y},
                         score_at(scores, 0, 0),
                         (search_.x > 0 && std::isnan(score_at(scores, -1, 0) + score_at(scores, 1, 0))) ||
                             (search_.y > 0 && std::isnan(score_at(scores, 0, -1) + score_at(scores, 0, 1)))};
  }

  TrackerOptions options_;
  Offset center_;
  Offset asked_search_;
  Offset search_;
  Device device_;
  int threads_;
  const Overrides* overrides_;
  std::vector<double> taps_;
  std::vector<Look> looks_;
  std::vector<PatternGroup> groups_;
  Offset corner_;  ///< Of the region, relative to the centre of the search, as are the next.
  std::vector<Offset> origins_;
  Shape region_;
  std::optional<Shape> frame_shape_;
  std::unique_ptr<Run> run_;
  std::vector<Sighting> sightings_;
  Ballot ballot_;
};

Tracker::Tracker(Span<const ConstView> templates, Point center, Offset search, const TrackerOptions& options,
                 const Execution& execution)
    : state_(as_operation(
          "track", [&] { return std::make_unique<State>(templates, center, search, options, execution); })) {}

Tracker::~Tracker() = default;
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;

TrackResult Tracker::update(ConstView frame, const Execution& execution) {
  if (!state_) fail("track: the tracker has been moved from");
  return as_operation("track", [&] { return state_->update(frame, execution); });
}

}  // namespace halokit
