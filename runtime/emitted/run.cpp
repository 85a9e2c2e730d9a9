#include "emitted/run.h"

#include <sched.h>

#include <cinttypes>
#include <cmath>
#include <cstdarg>
#include <cstdio>

#include "core/thread_pool.h"
#include "core/views.h"
#include "emitted/device.h"

namespace halokit::emitted {
namespace {

thread_local char message[320];

}  // namespace

Run::Run(const char* name, const Threads& asked, void* queue) : threads(asked), stream(queue), name_(name) {
  if (asked.count < 0 || asked.count > max_threads)
    fail("threads must be from 0 to %d, not %d", max_threads, asked.count);
}

Run::~Run() { leave_device(*this); }

void Run::fail(const char* format, ...) {
  if (!std::exchange(ok_, false)) return;
  const int used = std::snprintf(message, sizeof message, "%.64s: ", name_);
  std::va_list values;
  va_start(values, format);
  std::vsnprintf(message + used, sizeof message - used, format, values);
  va_end(values);
}

const char* Run::last_error() { return message; }

Shape Run::shape(const char* what, Shape given) {
  if (given.rows < 1 || given.columns < 1) {
    fail("%s is empty (%" PRId64 "x%" PRId64 ")", what, given.columns, given.rows);
  } else if (given.rows > max_extent || given.columns > max_extent / given.channels) {
    fail("%s is %" PRId64 "x%" PRId64 ", but the limit is %" PRId64 " rows and as many samples in a row",
         what, given.columns, given.rows, max_extent);
  }
  return ok_ ? given : Shape{1, 1, given.channels};
}

View Run::image(const char* what, View given) {
  check_pointer(what, given.data, size_of(given.dtype));
  const std::int64_t row = given.shape.columns * given.shape.channels;
  std::int64_t& stride = given.strides.row;
  if (given.shape.rows == 1) stride = row;
  if (stride > -row && stride < row) {
    fail("the stride of %s is %" PRId64 " samples, but a row has %" PRId64, what, stride, row);
  } else if (stride > INT32_MAX || stride < -INT32_MAX) {
    fail("the stride of %s is %" PRId64 " samples, but the limit is %d", what, stride, INT32_MAX);
  }
  if (ok_) enter_device(*this, what, given.data);
  return given;
}

void Run::check_pointer(const char* what, const void* data, std::int64_t alignment) {
  if (data == nullptr) fail("%s is a null pointer", what);
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) fail("%s is not aligned for its type", what);
}

void Run::check_finite(const char* what, const double* values, std::int64_t count) {
  check_pointer(what, values, sizeof(double));
  for (std::int64_t i = 0; ok_ && i < count; ++i) {
    if (!std::isfinite(values[i])) fail("%s must be finite, not %g", what, values[i]);
  }
}

int Run::thread_count() const {
  if (threads.count > 0) return threads.count;
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

#ifdef __x86_64__
bool runs_here(bool avx512) {
  // A constructor may call the library before the compiler's own has run.
  __builtin_cpu_init();
  return avx512 ? __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq")
                : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

}  // namespace halokit::emitted
