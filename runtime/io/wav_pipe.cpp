#include "io/wav_pipe.h"

#include <algorithm>
#include <utility>

namespace halokit::io {
namespace {

/// libsndfile looks for more chunks after the samples. From here on, it finds none.
constexpr sf_count_t max_header_bytes = 1 << 20;
constexpr sf_count_t endless = sf_count_t{1} << 60;

}  // namespace

SNDFILE* WavPipe::open(SF_INFO& info) {
  start_ += std::exchange(position_, 0);
  SF_VIRTUAL_IO calls{
      [](void* /*pipe*/) { return endless; },
      [](sf_count_t offset, int whence, void* pipe) {
        sf_count_t& position = static_cast<WavPipe*>(pipe)->position_;
        return position = offset + (whence == SEEK_CUR ? position : whence == SEEK_END ? endless : 0);
      },
      [](void* to, sf_count_t count, void* pipe) {
        return static_cast<WavPipe*>(pipe)->read(static_cast<char*>(to), count);
      },
      nullptr, [](void* pipe) { return static_cast<WavPipe*>(pipe)->position_; }};
  SNDFILE* const file = sf_open_virtual(&calls, SFM_READ, &info, this);
  is_in_header_ = false;
  return file;
}

sf_count_t WavPipe::read(char* to, sf_count_t count) {
  const sf_count_t first = start_ + position_;
  if (first < 0 || (is_in_header_ && first + count > max_header_bytes)) return 0;
  try {
    const std::string_view kept = is_in_header_ ? input_->first(first + count) : input_->kept();
    auto done =
        static_cast<sf_count_t>(kept.substr(std::min<std::size_t>(first, kept.size())).copy(to, count));
    if (!is_in_header_) done += static_cast<sf_count_t>(input_->read_on(to + done, count - done));
    if (done < count && !is_in_header_ && !length_) length_ = first + done;
    position_ += done;
    return done;
  } catch (...) {
    // Nothing may be thrown through C.
    failure_ = std::current_exception();
    return 0;
  }
}

void WavPipe::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace halokit::io
