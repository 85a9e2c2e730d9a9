#include "io/wav.h"

#include <sndfile.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <span>

#include "core/dtypes.h"
#include "io/input_file.h"
#include "io/messages.h"
#include "io/metadata/riff.h"
#include "io/wav_pipe.h"

namespace halokit::io {
namespace {

struct Coding {
  int subtype;
  int bytes;
};

/// In the order of `WavDepth`.
constexpr std::array<Coding, 6> codings{{{SF_FORMAT_PCM_U8, 1},
                                         {SF_FORMAT_PCM_16, 2},
                                         {SF_FORMAT_PCM_24, 3},
                                         {SF_FORMAT_PCM_32, 4},
                                         {SF_FORMAT_FLOAT, 4},
                                         {SF_FORMAT_DOUBLE, 8}}};

const Coding& coding_of(WavDepth depth) { return codings.at(static_cast<std::size_t>(depth)); }

SoundFile checked_sound(SNDFILE* opened) {
  if (opened == nullptr)
    fail(sf_error(nullptr) == SF_ERR_SYSTEM ? ErrorKind::file : ErrorKind::invalid_input, "{}",
         sf_strerror(nullptr));
  return {opened, sf_close};
}

SoundFile open_sound(const std::filesystem::path& path, int mode, SF_INFO& info) {
  return checked_sound(sf_open(std::filesystem::absolute(path).c_str(), mode, &info));  // "-" is a name too.
}

/// Left-justified, as libsndfile takes every depth. Returns how many were clipped.
template <class Sample>
std::int64_t quantise(std::span<const Sample> samples, double gain, int bits, int* to) {
  const double full = std::ldexp(1, bits - 1);
  const int shift = 32 - bits;
  // Adding this rounds half to even, without the call that std::nearbyint costs on baseline x86-64.
  constexpr double rounder = 0x1.8p52;
  std::int64_t clipped = 0;
  for (const Sample sample : samples) {
    const double rounded = sample * gain * full + rounder - rounder;
    const double kept = std::isnan(rounded) ? 0 : std::clamp(rounded, -full, full - 1);
    clipped += kept != rounded ? 1 : 0;
    *to++ = static_cast<int>(kept) << shift;
  }
  return clipped;
}

}  // namespace

WavReader::WavReader(std::filesystem::path path, std::unique_ptr<InputFile> input)
    : path_(std::move(path)), file_(nullptr, sf_close) {
  naming_file("read", path_, [&] {
    SF_INFO info{};
    InputFile& bytes = *input;
    if (!input->is_mapped()) pipe_ = std::make_shared<WavPipe>(std::move(input));
    file_ = pipe_ ? checked_sound(pipe_->open(info)) : open_sound(path_, SFM_READ, info);
    const std::string_view known = pipe_ ? bytes.kept() : bytes.first(std::string_view::npos);
    RiffContents contents(known);
    const std::optional<std::int64_t> claimed = contents.data_bytes;
    // libsndfile shortens a truncated file without saying so, or fills it with silence.
    if (claimed)
      needed_bytes_ = contents.data_offset + *claimed / contents.block_bytes * contents.block_bytes;
    if (!pipe_) check_length(std::ssize(known));
    metadata_ = std::move(contents.metadata);
    bool is_plain = false;
    // Companded and compressed samples decode to 16 bits.
    format_ = {info.samplerate,
               info.channels,
               info.frames,
               WavDepth::pcm16,
               (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAVEX,
               std::vector<int>(info.channels)};
    for (std::size_t depth = 0; depth < codings.size(); ++depth) {
      if (codings[depth].subtype != (info.format & SF_FORMAT_SUBMASK)) continue;
      format_.depth = static_cast<WavDepth>(depth);
      is_plain = true;
    }
    if (info.frames == 0) fail("it is empty: it has no samples");
    const auto map_bytes = static_cast<int>(info.channels * sizeof(int));
    if (sf_command(file_.get(), SFC_GET_CHANNEL_MAP_INFO, format_.speakers.data(), map_bytes) == SF_FALSE) {
      format_.speakers.clear();
    }
    if (!pipe_ || claimed || (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RF64) return;
    format_.frames = 0;
    // As raw samples, it goes on past the length that stands in the header.
    info.format = SF_FORMAT_RAW | (info.format & (SF_FORMAT_SUBMASK | SF_FORMAT_ENDMASK));
    if (is_plain) file_ = checked_sound(pipe_->open(info));
  });
}

void WavReader::check_length(std::int64_t bytes) const {
  if (bytes < needed_bytes_)
    fail("it is truncated: its header claims {} bytes, but it has {}", needed_bytes_, bytes);
}

std::int64_t WavReader::read(std::int64_t first, const View& block) {
  if (first != position_) position_ = sf_seek(file_.get(), first, SEEK_SET);
  position_ += block.dtype == DType::float64
                   ? sf_readf_double(file_.get(), static_cast<double*>(block.data), block.shape.rows)
                   : sf_readf_float(file_.get(), static_cast<float*>(block.data), block.shape.rows);
  naming_file("read", path_, [&] {
    if (pipe_) pipe_->check();
    if (position_ < std::min(first + block.shape.rows, format_.frames))
      fail(ErrorKind::file, "it stops at frame {} of {}", position_, format_.frames);
    if (pipe_ && pipe_->length()) check_length(*pipe_->length());
    if (position_ == 0) fail("it is empty: it has no samples");
  });
  return position_ - first;
}

WavWriter::WavWriter(std::filesystem::path path, const WavFormat& format, Metadata& metadata)
    : path_(std::move(path)), depth_(format.depth), file_(nullptr, sf_close) {
  naming_file("write", path_, [&] {
    constexpr std::int64_t max_channels = 1024;  // libsndfile's
    constexpr std::int64_t max_riff_data = (std::int64_t{1} << 32) - 65536;
    if (format.channels > max_channels) {
      fail("WAV cannot hold {} channels, only {}; use .npy", format.channels, max_channels);
    }
    if (format.rate > INT_MAX) fail("WAV cannot hold a rate of {}; use .npy", format.rate);
    const bool huge = format.frames * format.channels * coding_of(depth_).bytes > max_riff_data;
    room_ = huge ? INT64_MAX : max_riff_data / coding_of(depth_).bytes;
    SF_INFO info{};
    info.samplerate = static_cast<int>(format.rate);
    info.channels = static_cast<int>(format.channels);
    info.format = (huge                ? SF_FORMAT_RF64
                   : format.extensible ? SF_FORMAT_WAVEX
                                       : SF_FORMAT_WAV) |
                  coding_of(depth_).subtype;
    file_ = open_sound(output_.emplace(path_).path(), SFM_WRITE, info);
    // That chunk holds the time of day, so equal results would give different files.
    sf_command(file_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
    for (Block& block : metadata.take(Block::Kind::wav_chunk)) {
      constexpr std::size_t id_size = 4;
      SF_CHUNK_INFO chunk{
          {}, id_size, static_cast<unsigned>(block.bytes.size() - id_size), &block.bytes[id_size]};
      block.bytes.copy(chunk.id, id_size);
      if (sf_set_chunk(file_.get(), &chunk) != SF_ERR_NO_ERROR) metadata.dropped.insert(block.name);
    }
    if (std::vector<int> speakers = format.speakers; std::ssize(speakers) == format.channels) {
      sf_command(file_.get(), SFC_SET_CHANNEL_MAP_INFO, speakers.data(),
                 static_cast<int>(speakers.size() * sizeof(int)));
    }
  });
}

void WavWriter::write(const ConstView& block, double gain) {
  if ((room_ -= block.shape.samples()) < 0)
    fail_on_file("write", path_,
                 "past 4 GB, WAV must know its length in advance; read from a file, not a pipe");
  const sf_count_t written = visit_dtype(block.dtype, [&]<class Sample>(Sample) {
    const std::span samples(static_cast<const Sample*>(block.data), block.shape.samples());
    if (depth_ == WavDepth::float32 || depth_ == WavDepth::float64) {
      reals_.resize(samples.size());
      std::transform(samples.begin(), samples.end(), reals_.begin(),
                     [=](Sample sample) { return sample * gain; });
      return sf_writef_double(file_.get(), reals_.data(), block.shape.rows);
    }
    integers_.resize(samples.size());
    clipped_ += quantise(samples, gain, 8 * coding_of(depth_).bytes, integers_.data());
    return sf_writef_int(file_.get(), integers_.data(), block.shape.rows);
  });
  if (written != block.shape.rows) fail_on_file("write", path_, sf_strerror(file_.get()));
}

std::int64_t WavWriter::commit() {
  naming_file("write", path_, [&] {
    if (const int status = sf_close(file_.release()); status != 0)
      fail(ErrorKind::file, "{}", sf_error_number(status));
    output_->commit();
  });
  return clipped_;
}

}  // namespace halokit::io
