#include <fmt/core.h>

#include "axes_option.h"
#include "batch.h"
#include "command.h"
#include "core/fail.h"
#include "core/views.h"
#include "grey.h"

namespace halokit::app {
namespace {

class Match : public Command {
 public:
  explicit Match(CLI::App& parent)
      : Command(parent, "match", "Find templates in an image by Pearson's correlation",
                "halokit match board.png chip.png --hits 4 --map scores.npy") {
    parser_.add_option("IMAGE", image_, "Image to search; colour is reduced to luma")->required();
    parser_.add_option("TEMPLATE", templates_, "Images to look for; their transparent pixels do not count")
        ->required();
    auto* const map = parser_.add_option(
        "--map", map_, "Write the score of every position, with a channel for each template");
    parser_
        .add_option("--mask", masks_,
                    "An image of the templates' size; only its non-zero pixels count. Give it once, or once "
                    "for each template")
        ->allow_extra_args(false);
    parser_
        .add_option("--angles", angles_,
                    "Also turn the templates through these degrees. Adds the column angle, and x,y is then "
                    "the template's middle")
        ->delimiter(',')
        ->type_name("LO,HI")
        ->excludes(map);
    parser_.add_option("--hits", hits_, "Distinct hits for each template (default: 1)")
        ->check(CLI::Range(1, 1000000));
    parser_.add_option("--out", out_, "Write the hits here: template,x,y,score (default: standard output)");
    add_options(options_of(options_));
    for (const char* flag : {"--method", "--nan"}) parser_.get_option(flag)->excludes("--angles");
    axes_.add_to(parser_);
  }

  void run() override {
    if (masks_.size() > 1 && masks_.size() != templates_.size())
      throw CLI::ValidationError(
          fmt::format("there are {} templates, but {} masks", templates_.size(), masks_.size()));
    std::vector<std::filesystem::path> inputs = templates_;
    inputs.insert(inputs.end(), masks_.begin(), masks_.end());
    inputs.push_back(image_);
    check_inputs_survive(inputs, {map_, out_});
    io::RowWriter rows(out_);
    io::Image given = only_image(io::Frames::pages_of(image_, limits(), axes_.letters));
    if (!axes_.letters.empty()) axes_.check(given, image_);
    const Grey image(std::move(given), image_);
    std::vector<MaskedTemplate> templates;
    std::vector<ConstView> views;
    std::optional<Grey> mask;
    for (std::size_t t = 0; t < templates_.size(); ++t) {
      if (t < masks_.size()) {
        mask.reset();
        if (!masks_[t].empty()) mask.emplace(masks_[t], limits(), axes_.letters, 0);
      }
      views.push_back(
          templates.emplace_back(templates_[t], mask ? &*mask : nullptr, limits(), axes_.letters).view());
      options_.masks.push_back(templates.back().mask());
    }
    if (angles_) return locate_each(image.view(), views, rows);
    const std::vector<View> maps = allocate_maps(image.shape(), views);
    finish_reading();

    match(image.view(), views, maps, options_, execution());
    std::int64_t bytes = dense_bytes(image.shape(), image.view().dtype);
    for (const View& map : maps) bytes += dense_bytes(map.shape, map.dtype);
    finish_computing(bytes);

    rows.write("template,x,y,score");
    for (std::size_t t = 0; t < maps.size(); ++t) {
      const std::vector<Hit> hits = find_hits(maps[t], views[t].shape, hits_);
      if (hits.empty()) report_no_hit(t);
      for (const Hit& hit : hits)
        rows.write(fmt::format("{},{:.3f},{:.3f},{:.6f}", io::csv_field(templates_[t].string()), hit.x, hit.y,
                               hit.score));
    }
    if (!map_.empty()) io::write_image(map_, stacked(maps.front().shape), map_options());
    finish_writing();
  }

 private:
  void locate_each(const ConstView& image, const std::vector<ConstView>& templates, io::RowWriter& rows) {
    finish_reading();
    std::vector<std::vector<Placement>> found;
    for (std::size_t t = 0; t < templates.size(); ++t) {
      found.push_back(locate(image, templates[t],
                             {angles_->front(), angles_->back(), hits_, options_.masks[t]}, execution()));
      finish_computing(bytes_of(image));
    }
    rows.write("template,x,y,score,angle");
    for (std::size_t t = 0; t < templates.size(); ++t) {
      if (found[t].empty()) report_no_hit(t);
      for (const Placement& hit : found[t])
        rows.write(fmt::format("{},{:.3f},{:.3f},{:.6f},{:.3f}", io::csv_field(templates_[t].string()), hit.x,
                               hit.y, hit.score, hit.angle));
    }
    finish_writing();
  }

  void report_no_hit(std::size_t t) const {
    fmt::print(stderr, "halokit: no hit for {}: every window is flat or not finite\n",
               templates_[t].string());
  }

  /// A picture cannot hold scores, so it gets them stretched from black to white.
  [[nodiscard]] io::WriteOptions map_options() const { return {.normalize = io::is_picture(map_)}; }

  /// One after the other in `scores_`.
  std::vector<View> allocate_maps(Shape image, const std::vector<ConstView>& templates) {
    std::int64_t samples = 0;
    for (const ConstView& pattern : templates) {
      if (!map_.empty() && pattern.shape != templates.front().shape)
        fail("--map needs templates of one size, not {} and {}", describe(templates.front().shape),
             describe(pattern.shape));
      samples += match_shape(image, pattern.shape).samples();
    }
    if (!map_.empty())
      io::check_writable(map_, stacked(match_shape(image, templates.front().shape)).shape, map_options());
    scores_ = Array({1, samples}, DType::float32);
    std::vector<View> maps;
    auto* next = static_cast<float*>(scores_.data());
    for (const ConstView& pattern : templates)
      next += maps.emplace_back(view(next, match_shape(image, pattern.shape))).shape.samples();
    return maps;
  }

  [[nodiscard]] ConstView stacked(Shape map) const {
    return {scores_.data(),
            DType::float32,
            {map.rows, map.columns, std::ssize(templates_)},
            {map.columns, 1, map.samples()}};
  }

  std::filesystem::path image_;
  std::vector<std::filesystem::path> templates_;
  std::filesystem::path map_;
  std::vector<std::filesystem::path> masks_;
  std::optional<std::array<double, 2>> angles_;
  std::filesystem::path out_;
  AxesOption axes_;
  int hits_ = 1;
  MatchOptions options_;
  Array scores_;
};

}  // namespace

std::unique_ptr<Command> match_command(CLI::App& parent) { return std::make_unique<Match>(parent); }

}  // namespace halokit::app
