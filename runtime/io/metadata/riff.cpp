#include "io/metadata/riff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/metadata/directory.h"

namespace halokit::io {
namespace {

constexpr std::size_t id_size = 4;

struct KnownChunk {
  std::string_view id;
  const char* name;
  Block::Holds holds = Block::Holds::always;
};

/// The grid of a recording is its rate.
constexpr KnownChunk known_chunks[] = {{"bext", "time code"},
                                       {"cue ", "markers"},
                                       {"LIST", "titles and labels"},
                                       {"id3 ", "ID3 tags"},
                                       {"ID3 ", "ID3 tags"},
                                       {"acid", "tempo"},
                                       {"inst", "sampler settings"},
                                       {"smpl", "loops", Block::Holds::on_same_grid},
                                       {"iXML", "iXML", Block::Holds::on_same_grid},
                                       {"_PMX", "XMP", Block::Holds::on_same_grid},
                                       {"guan", "GUANO", Block::Holds::on_same_grid}};

void add_wav_chunk(Metadata& metadata, std::string_view id, std::string_view content, std::size_t& room) {
  if (std::string_view("fmt ,fact,data,ds64,JUNK,junk,PAD ,FLLR,PEAK").find(id) != std::string_view::npos)
    return;
  const auto* const known = std::ranges::find(known_chunks, id, &KnownChunk::id);
  if (known == std::end(known_chunks)) {
    const bool is_text = std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; });
    if (is_text) metadata.dropped.insert(fmt::format("WAV chunk {}", id));
  } else if (content.empty() || content.size() + 2 * id_size > room) {
    metadata.dropped.insert(known->name);
  } else {
    room -= content.size() + 2 * id_size;
    // A region's length counts samples.
    const bool has_regions =
        id == "LIST" && content.starts_with("adtl") && content.find("ltxt") != std::string_view::npos;
    metadata.blocks.push_back({Block::Kind::wav_chunk, has_regions ? "regions" : known->name,
                               std::string(id).append(content),
                               has_regions ? Block::Holds::on_same_grid : known->holds});
  }
}

/// Multiplies a count of samples in a chunk's content.
void rescale(std::string& chunk, std::size_t offset, std::size_t size, double ratio) {
  if (ratio == 1 || id_size + offset + size > chunk.size()) return;
  const auto count =
      static_cast<double>(unsigned_value(std::string_view(chunk).substr(id_size + offset, size), false));
  const double most = size == 8 ? 0x1p63 : 0x1p32 - 1;
  chunk.replace(
      id_size + offset, size,
      unsigned_bytes(static_cast<std::uint64_t>(std::min(std::round(count * ratio), most)), size, false));
}

/// As EBU Tech 3285 lays it out.
void update_broadcast_chunk(Block& block, double ratio, Metadata& metadata) {
  constexpr std::size_t time_reference = 338, version = 346, loudness = 412, loudness_fields = 5;
  rescale(block.bytes, time_reference, 8, ratio);
  if (block.bytes.size() < id_size + loudness + 2 * loudness_fields || block.bytes[id_size + version] < 2)
    return;
  std::string unmeasured;
  for (std::size_t field = 0; field < loudness_fields; ++field)
    unmeasured += unsigned_bytes(0x7fff, 2, false);
  const std::string_view old = std::string_view(block.bytes).substr(id_size + loudness, unmeasured.size());
  if (old != unmeasured && old.find_first_not_of('\0') != std::string_view::npos)
    metadata.dropped.insert("loudness");
  block.bytes.replace(id_size + loudness, unmeasured.size(), unmeasured);
}

}  // namespace

RiffContents::RiffContents(std::string_view bytes) {
  constexpr std::size_t header_size = 12, most_chunks = 4096;
  const bool big_endian = bytes.starts_with("RIFX");
  const auto number = [&](std::string_view text, std::size_t offset, std::size_t size) {
    return offset + size <= text.size() ? unsigned_value(text.substr(offset, size), big_endian) : 0;
  };
  // libsndfile holds a header in a small buffer, and writes it little-endian.
  std::size_t room = big_endian ? 0 : 40'000;
  std::uint64_t long_size = 0;
  for (std::size_t at = header_size, count = 0; at + 2 * id_size <= bytes.size() && count < most_chunks;
       ++count) {
    const std::string_view id = bytes.substr(at, id_size);
    std::uint64_t size = number(bytes, at + id_size, 4);
    at += 2 * id_size;
    const std::string_view content = bytes.substr(at, size);
    if (id == "ds64") long_size = number(content, 8, 8);
    if (id == "fmt ")
      block_bytes = std::max<std::int64_t>(static_cast<std::int64_t>(number(content, 12, 2)), 1);
    if (id == "data" && data_offset == 0) {
      data_offset = static_cast<std::int64_t>(at);
      // In a pipe, the size is a number near 2^31 or 2^32.
      constexpr std::uint64_t near = 1 << 20, longest = std::uint64_t{1} << 60;
      const bool is_long = long_size > 0 && long_size < longest;
      if (!is_long && size > near && (size + near) % (1U << 31) < 2 * near) return;
      if (is_long) size = long_size;
      data_bytes = static_cast<std::int64_t>(size);
      if (size == 0) return;
    }
    if (content.size() == size) add_wav_chunk(metadata, id, content, room);
    at += size;
    if (size % 2 == 1 && at < bytes.size() && bytes[at] == 0) ++at;  // Not all writers pad.
  }
}

Metadata at_new_rate(Metadata metadata, double ratio) {
  metadata.drop_if(
      [&](const Block& block) { return ratio != 1 && block.holds == Block::Holds::on_same_grid; });
  for (Block& block : metadata.blocks) {
    if (block.bytes.starts_with("bext")) update_broadcast_chunk(block, ratio, metadata);
    constexpr std::size_t point_size = 24, position = 4, sample_offset = 20;
    for (std::size_t point = 4; block.bytes.starts_with("cue ") && point < block.bytes.size();
         point += point_size) {
      for (const std::size_t field : {position, sample_offset}) rescale(block.bytes, point + field, 4, ratio);
    }
  }
  return metadata;
}

}  // namespace halokit::io
