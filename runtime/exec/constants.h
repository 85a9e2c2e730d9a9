#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/scratch.h"

namespace halokit {

/// A small, dense host array in the memory of a call. A copy in the order of the stream leaves the GPU idle
/// for several microseconds, so an array that comes again stays on the GPU.
class Constants {
 public:
  /// Where an array stays on one GPU. Any thread may use it.
  struct Residence {
    bool seen = false;
    std::shared_ptr<const void> memory{};
  };

  /// On the CPU this refers to `values`. Without a `residence` of its own an array is known by its content,
  /// and those of up to 64 KiB share 1 MiB.
  Constants(const Call& call, const ConstView& values, Residence* residence = nullptr);

  /// For `Buffer::of_indices`.
  Constants(const Call& call, const std::vector<std::int32_t>& indices, Residence* residence = nullptr)
      : Constants(call, ConstView{indices.data(), DType::float32, {1, std::ssize(indices)}, {0, 1, 1}},
                  residence) {}

  [[nodiscard]] const ConstView& view() const { return view_; }
  /// Whether any stream may read it, for as long as this object lives.
  [[nodiscard]] bool is_lasting() const { return !copied_; }

  /// Empties the shared space.
  static void forget();

 private:
  ConstView view_;
  std::shared_ptr<const void> resident_;
  std::optional<Scratch> copied_;
};

}  // namespace halokit
