#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "halokit/execution.h"

namespace halokit {

/// Another program, with its input and both its outputs connected to this. No shell is involved. It is killed
/// when this ends.
class Child {
 public:
  using Deadline = std::chrono::steady_clock::time_point;
  static Deadline in_seconds(double seconds);

  /// The first word is looked for in PATH unless it has a slash.
  explicit Child(const std::vector<std::string>& command);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void write_line(const std::string& line);

  /// Nothing once the output has ended, or the deadline has passed.
  std::optional<std::string> read_line(Deadline deadline, const CancelToken* cancel = nullptr);
  [[nodiscard]] bool timed_out() const { return timed_out_; }

  /// For after `read_line` gave nothing. Returns how it ended, as in "signal 11"; empty for success.
  std::string finish();

 private:
  pid_t process_ = 0;
  int socket_ = -1;
  std::string unread_;
  bool timed_out_ = false;
};

/// Runs a program to its end and returns its output. Throws that output if it fails or runs past the
/// deadline, and ends it if the token is cancelled.
std::string run_program(const std::vector<std::string>& command,
                        Child::Deadline deadline = Child::Deadline::max(),
                        const CancelToken* cancel = nullptr);

/// The program of this name beside the running one, or installed with the shared object that holds this
/// code, or else just the name, for PATH to find.
std::string program_beside(const std::string& name);

/// The path of halokit-compile. Throws if it is missing, or cannot start.
std::string find_compiler();

}  // namespace halokit
