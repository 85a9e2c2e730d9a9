#pragma once

#include <cstdint>

#include "halokit/view.h"

/// What an emitted library has in place of halokit's own. It is compiled with each one, for its target, and
/// uses nothing of the C++ runtime: no exceptions, and no containers that allocate.
namespace halokit::emitted {

/// As the library's header declares and explains it.
struct Threads {
  int count;
  void (*parallel_for)(void* pool, int count, void (*task)(void* job, int index), void* job);
  void* pool;
};

struct Kernel;

/// One call of the library's function. After a failure, whatever is asked of it does nothing.
class Run {
 public:
  /// `name` is the function's.
  Run(const char* name, const Threads& asked, void* queue);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Keeps the first message for `last_error`.
  [[gnu::format(printf, 2, 3)]] void fail(const char* format, ...);
  [[nodiscard]] bool ok() const { return ok_; }
  static const char* last_error();

  // These check what the caller gave. `what` is the parameter's name.

  /// Of one pixel, after a failure.
  Shape shape(const char* what, Shape given);
  template <class Sample>
  View image(const char* what, const Sample* data, Shape shape, std::int64_t stride, Memory memory) {
    return image(what,
                 {const_cast<Sample*>(data), dtype_of<Sample>(), shape, {stride, shape.channels, 1}, memory});
  }
  void check_pointer(const char* what, const void* data, std::int64_t alignment = 1);
  void check_finite(const char* what, const double* values, std::int64_t count);

  /// The most that a parallel loop gets.
  [[nodiscard]] int thread_count() const;

  Threads threads;
  void* stream;
  int gpu = -1;              ///< Whose context the call has entered.
  Kernel* kernel = nullptr;  ///< That is running.

 private:
  View image(const char* what, View given);

  const char* name_;
  bool ok_ = true;
};

/// Whether this processor has the instructions of the level that the library was compiled for.
bool runs_here(bool avx512);

}  // namespace halokit::emitted
