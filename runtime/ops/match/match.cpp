#include "halokit/match.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "exec/readback.h"
#include "halokit/nd.h"
#include "ops/match/moments.h"
#include "ops/match/overlaps.h"
#include "ops/match/rescaled.h"
#include "ops/match/scorer.h"

namespace halokit {
namespace {

/// The images of a call, and a map of each for each template.
struct Searched {
  ItemAxes axes;
  const nd::ConstView& images;
  std::span<const nd::View> maps;
};

/// Over all threads and templates. Each takes 50 to 100 bytes.
constexpr std::int64_t max_positions_in_flight = 4 << 20;

/// Likewise, of the images that are searched as one.
constexpr std::int64_t max_stacked_samples = 16 << 20;

Shape positions_of(Shape image, Shape pattern, std::string_view name) {
  if (pattern.rows > image.rows || pattern.columns > image.columns)
    fail("the {} is {}, which does not fit in the {} image", name, describe(pattern), describe(image));
  return {image.rows - pattern.rows + 1, image.columns - pattern.columns + 1};
}

/// Scores one chunk with the first scorer that is precise enough for it, and returns that one.
const Scorer& score_chunk(const Call& call, Scorer& first, const ConstView& image, Shape positions) {
  const std::int64_t count = first.summary_count(positions);
  const auto bytes = count * static_cast<std::int64_t>(sizeof(StripSummary));
  const Scratch summaries(call, {1, bytes}, DType::uint8);
  std::optional<Rescaled> rescaled;
  for (Scorer* scorer = &first;;) {
    if (!scorer->load(call, rescaled ? rescaled->view() : image, 0, 0, positions)) {
      scorer = &scorer->more_precise(call);
      continue;
    }
    scorer->score(call, positions, summaries.data());
    std::optional<Readback> readback;
    const void* const on_host =
        call.on_gpu() ? readback.emplace(call, summaries.data(), bytes).wait() : summaries.data();
    const std::span found(static_cast<const StripSummary*>(on_host), count);
    if (!rescaled && scorer->needs_rescaling(found)) {
      rescaled.emplace(call, image);
    } else if (scorer->is_precise(found)) {
      return *scorer;
    } else {
      scorer = &scorer->more_precise(call);
    }
  }
}

/// On the CPU, threads take a chunk each, with a scorer of their own; those left over help inside the chunks.
void match_group(const Call& call, const Searched& searched, const PatternGroup& group,
                 const Search& search) {
  Scorer planned(call, group, search);
  const Shape chunk = planned.chunk();
  const std::int64_t across = ceil_div(search.positions.columns, chunk.columns);
  const std::int64_t in_image = across * ceil_div(search.positions.rows, chunk.rows);
  const std::int64_t chunks = in_image * searched.axes.count(searched.images.shape);
  const std::int64_t affordable = max_positions_in_flight / (chunk.samples() * group.size());
  const auto workers = static_cast<int>(
      std::clamp<std::int64_t>(std::min(chunks, affordable), 1, call.on_gpu() ? 1 : call.threads));
  Call inner = workers == 1 ? call : call.unreported();
  inner.threads /= workers;

  std::atomic<std::int64_t> next = 0;
  std::mutex reporting;
  call.parallel_for(workers, workers, [&](std::int64_t worker) {
    std::optional<Scorer> own;
    for (std::int64_t index = next++; index < chunks; index = next++) {
      const Offset at{index % across * chunk.columns, index % in_image / across * chunk.rows};
      const Shape positions{std::min(chunk.rows, search.positions.rows - at.y),
                            std::min(chunk.columns, search.positions.columns - at.x)};
      const auto part_of = [&](const auto& array, Shape window) {
        const auto whole = searched.axes.item(array, index / in_image);
        return crop_columns(crop_rows(whole, at.y, positions.rows + window.rows - 1), at.x,
                            positions.columns + window.columns - 1);
      };
      if (worker > 0 && !own) own.emplace(call, group, search);
      const StagedInput source(inner, part_of(searched.images, group.shape), {});
      const Scorer& scorer = score_chunk(inner, own ? *own : planned, source.view(), positions);
      for (std::int64_t t = 0; t < group.size(); ++t)
        convert(inner, scorer.map(t, positions), part_of(searched.maps[group.members[t].index], {1, 1}));
      if (call.report == nullptr) continue;
      const std::lock_guard lock(reporting);
      scorer.describe_work(positions, *call.report);
    }
  });
}

/// On a GPU, each chunk ends with a wait. So small images are searched many at a time, as one tall image, and
/// the windows that straddle two are dropped. Returns false, having done nothing, where that would not pay.
/// An image keeps to itself where its neighbours' range could change how it is scaled, or get a forced
/// transform refused.
bool match_stacked(const Call& call, const Searched& searched, const PatternGroup& group, Search search) {
  std::vector<nd::ConstView> arrays(searched.maps.begin(), searched.maps.end());
  arrays.push_back(searched.images);
  const std::int64_t run = searched.axes.run_length(arrays);
  const Shape image = searched.axes.item_shape(searched.images.shape), own = search.positions;
  const std::int64_t wanted = std::min(run, max_stacked_samples / group.size() / image.samples());
  if (!call.on_gpu() || wanted < 2 || search.image == DType::float64 || search.method == MatchMethod::fft ||
      (is_float(search.image) && !group.mask.empty()))
    return false;
  const auto positions_in = [&](std::int64_t items) {
    return Shape{(items - 1) * image.rows + own.rows, own.columns};
  };
  search.positions = positions_in(wanted);
  Scorer planned(call, group, search);
  const std::int64_t together = (planned.chunk().rows + image.rows - own.rows) / image.rows;
  if (together < 2 || planned.chunk().columns < own.columns) return false;

  for (std::int64_t first = 0, count = 0; first < searched.axes.count(searched.images.shape);
       first += count) {
    count = std::min(together, run - first % run);
    const ConstBatch images = searched.axes.items(searched.images, first, count);
    const StagedInput stack(call, images,
                            {{}, Layout::adjacent, images.item_stride != image.rows * images.strides.row});
    const Scorer& scorer =
        score_chunk(call, planned, crop_rows(stack.view(), 0, count * image.rows), positions_in(count));
    for (std::int64_t t = 0; t < group.size(); ++t) {
      const ConstView scores = scorer.map(t, own);
      convert(call, {scores, count, image.rows * scores.strides.row},
              searched.axes.items(searched.maps[group.members[t].index], first, count));
    }
    if (call.report != nullptr) scorer.describe_work(positions_in(count), *call.report);
  }
  return true;
}

bool has_gaps(const Call& call, const Searched& searched) {
  for (std::int64_t item = 0; item < searched.axes.count(searched.images.shape); ++item) {
    if (has_nan(call, searched.axes.item(searched.images, item))) return true;
  }
  return false;
}

/// `templates` are from `known_pixels_of`.
void match_around_gaps(const Call& call, const Searched& searched, const std::vector<PatternGroup>& templates,
                       MatchMethod method) {
  for (std::int64_t item = 0; item < searched.axes.count(searched.images.shape); ++item) {
    const ConstView image = searched.axes.item(searched.images, item);
    const double mean = KnownSamples(call.unreported(), image).mean;
    for (std::size_t t = 0; t < templates.size(); ++t)
      match_overlaps(call.unreported(), image, mean, templates[t], method,
                     searched.axes.item(searched.maps[t], item));
  }
  if (call.report != nullptr) call.report->method = "overlaps";
}

/// The mask of each template, or null. `kept` holds them.
std::vector<const Samples*> fetch_masks(const MatchOptions& options, std::size_t templates,
                                        const Execution& execution, std::deque<Samples>& kept) {
  const auto fetch = [&](const std::optional<ConstView>& mask) {
    return mask ? &kept.emplace_back(fetch_plane(*mask, "mask", execution)) : nullptr;
  };
  std::vector<const Samples*> masks(templates, fetch(options.mask));
  if (options.masks.empty()) return masks;
  if (options.mask) fail("there is both one mask for all templates, and a mask for each");
  if (options.masks.size() != templates)
    fail("there are {} templates, but {} masks", templates, options.masks.size());
  std::ranges::transform(options.masks, masks.begin(), fetch);
  return masks;
}

void match_items(const Searched& searched, std::span<const ConstView> templates, const MatchOptions& options,
                 const Execution& execution) {
  const ConstView image = searched.axes.item(searched.images);
  check_plane(image, "image");
  std::vector<Samples> samples;
  Traffic traffic{bytes_of(image), static_cast<double>(searched.axes.count(searched.images.shape))};
  for (std::size_t t = 0; t < templates.size(); ++t) {
    const View map = searched.axes.item(searched.maps[t]);
    samples.push_back(fetch_plane(templates[t], template_name(t, templates.size()), execution));
    check_input(map, "output");
    if (!is_float(map.dtype)) fail("a map is {}, but must be float32 or float64", name_of(map.dtype));
    if (arrays_overlap(searched.images, searched.maps[t])) fail("a map overlaps the image");
    traffic.bytes += dense_bytes(map.shape, DType::float32);
  }
  std::deque<Samples> masks;
  const std::vector<const Samples*> used = fetch_masks(options, templates.size(), execution, masks);
  const bool skips = options.nan == NanPolicy::skip;
  const bool templates_have_gaps =
      skips && std::ranges::any_of(samples, [](const Samples& one) { return has_nan(one); });
  std::vector<PatternGroup> known;
  for (std::size_t t = 0; skips && t < samples.size(); ++t)
    known.push_back(known_pixels_of(samples[t], used[t]));
  const std::vector<PatternGroup> groups =
      templates_have_gaps ? known : group_templates(samples, used, image.dtype == DType::uint8);
  const auto search_of = [&](const PatternGroup& group) {
    return Search{positions_of(image.shape, group.shape, "template"), image.dtype, options.method};
  };

  const auto cost_on = [&](const Call& cpu, bool on_gpu) {
    // On a GPU the launches count, and that transfers overlap with nothing.
    if (on_gpu) return Cost{2e-4 + transfer_seconds(traffic.bytes, cpu.threads) / 2, true};
    Cost cost;
    for (const PatternGroup& group : groups) {
      Search search = search_of(group);
      // Gaps make a mask that does not limit the method.
      if (skips) search.method = MatchMethod::automatic;
      cost.seconds += Scorer::seconds(cpu, group, search);
    }
    return cost;
  };
  const auto search = [&](const Call& call) {
    if (templates_have_gaps || (skips && has_gaps(call.unreported(), searched)))
      return match_around_gaps(call, searched, known, options.method);
    for (const PatternGroup& group : groups) {
      if (!match_stacked(call, searched, group, search_of(group)))
        match_group(call, searched, group, search_of(group));
    }
  };
  Executor::on_best_device(execution, image, traffic, cost_on, Capture::refused,
                           [&](const Executor& executor) {
                             for (const nd::View& map : searched.maps)
                               executor.check_beside_input(searched.axes.item(map), "map");
                             executor.timed([&] { search(executor.call()); });
                           });
}

/// Calls `check(map, positions)` for each template.
template <class Map, class Check>
void check_maps(Shape image, std::span<const ConstView> templates, Span<const Map> maps, const Check& check) {
  if (maps.size() != templates.size())
    fail("there are {} templates, but {} maps", templates.size(), maps.size());
  for (std::size_t t = 0; t < templates.size(); ++t) {
    const std::string name = template_name(t, templates.size());
    check_plane(templates[t], name);
    check(maps[t], positions_of(image, templates[t].shape, name));
  }
}

}  // namespace

Shape match_shape(Shape image, Shape pattern) {
  return as_operation("match", [&] {
    check_shape(image, "image");
    check_shape(pattern, "template");
    return positions_of(image, pattern, "template");
  });
}

void match(ConstView image, Span<const ConstView> templates, Span<const View> maps,
           const MatchOptions& options, const Execution& execution) {
  as_operation("match", [&] {
    check_plane(image, "image");
    check_maps(image.shape, templates, maps, check_output);
    match_items({{0, 1}, image, std::vector<nd::View>(maps.begin(), maps.end())}, templates, options,
                execution);
  });
}

void nd::match(const ConstView& images, Span<const halokit::ConstView> templates, Span<const View> maps,
               const Axes& axes, const MatchOptions& options, const Execution& execution) {
  as_operation("match", [&] {
    const bool guesses = axes.along.empty() && !axes.channels_last && images.shape.size() > 1;
    const ItemAxes item = item_axes(images, "image", guesses ? Axes{-2, -1} : axes);
    check_maps(item.item_shape(images.shape), templates, maps, [&](const View& map, Shape positions) {
      check_output_array(map, item.with_item_shape(images.shape, positions));
    });
    if (item.count(images.shape) > 0) match_items({item, images, maps}, templates, options, execution);
  });
}

void match(ConstView image, ConstView pattern, View map, const MatchOptions& options,
           const Execution& execution) {
  match(image, {&pattern, 1}, {&map, 1}, options, execution);
}

}  // namespace halokit
