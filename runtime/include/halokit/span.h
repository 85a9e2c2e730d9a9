#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

#if __cplusplus >= 202002L
#include <span>
#endif

namespace halokit {

/// Adjacent items that someone else owns: `std::span`, for headers that C++17 can read too. A vector, an
/// array or a `std::span` converts to one.
template <class T>
class Span {
  template <class Range>
  using IfHolds = std::enable_if_t<std::is_convertible_v<
      std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))> (*)[], T (*)[]>>;
  template <class Iterator>
  using IfReads =
      std::enable_if_t<std::is_convertible_v<decltype(std::addressof(*std::declval<Iterator>())), T*>>;

 public:
  Span() = default;
  template <class Range, class = IfHolds<Range>>
  Span(Range&& items) : data_(std::data(items)), size_(std::size(items)) {}
  template <class Iterator, class = IfReads<Iterator>>
  Span(Iterator first, std::size_t count)
      : data_(count > 0 ? std::addressof(*first) : nullptr), size_(count) {}
  template <class Iterator, class = IfReads<Iterator>>
  Span(Iterator first, Iterator last) : Span(first, static_cast<std::size_t>(last - first)) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() const { return data_; }
  [[nodiscard]] T* end() const { return data_ + size_; }
  T& operator[](std::size_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace halokit
