#include "specialized/child.h"

#include <dlfcn.h>
#include <poll.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "core/fail.h"
#include "core/thread_pool.h"

namespace halokit {

Child::Deadline Child::in_seconds(double seconds) {
  constexpr double year = 365 * 86400;
  const std::chrono::duration<double> span(std::min(seconds, year));
  return std::chrono::steady_clock::now() + std::chrono::duration_cast<Deadline::duration>(span);
}

Child::Child(const std::vector<std::string>& command) {
  // Unlike a pipe, a socket can be written without risking SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot start {}: {}", command.front(), std::generic_category().message(errno));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  }
  std::vector<char*> words(command.size() + 1);
  std::transform(command.begin(), command.end(), words.begin(),
                 [](const auto& word) { return const_cast<char*>(word.c_str()); });
  const int error = posix_spawnp(&process_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  fail("cannot start {}: {}", command.front(), std::generic_category().message(error));
}

Child::~Child() {
  close(socket_);
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Child::write_line(const std::string& line) {
  const std::string text = line + '\n';
  // If the child has gone, the next read says so.
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

std::optional<std::string> Child::read_line(Deadline deadline, const CancelToken* cancel) {
  while (unread_.find('\n') == std::string::npos) {
    check_cancelled(cancel);
    timed_out_ = std::chrono::steady_clock::now() > deadline;
    if (timed_out_) return std::nullopt;
    pollfd readable{socket_, POLLIN, 0};
    if (poll(&readable, 1, 100) <= 0) continue;
    std::array<char, 4096> piece{};
    const ssize_t size = read(socket_, piece.data(), piece.size());
    if (size <= 0) return unread_.empty() ? std::nullopt : std::optional(std::exchange(unread_, {}));
    unread_.append(piece.data(), size);
  }
  const std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::string Child::finish() {
  if (timed_out_) kill(process_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  if (timed_out_) return "a time-out";
  if (WIFSIGNALED(status))
    return fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("status {}", WEXITSTATUS(status));
}

std::string run_program(const std::vector<std::string>& command, Child::Deadline deadline,
                        const CancelToken* cancel) {
  Child child(command);
  std::string output;
  while (const auto line = child.read_line(deadline, cancel)) output += *line + '\n';
  const std::string ending = child.finish();
  if (ending.empty()) return output;
  constexpr std::size_t longest = 600;
  std::replace(output.begin(), output.end(), '\n', ' ');
  fail("{} ended with {}{}{}", std::filesystem::path(command.front()).filename().string(), ending,
       output.empty() ? "" : ": ", output.substr(0, std::min(longest, output.find_last_not_of(' ') + 1)));
}

std::string find_compiler() {
  std::string path = program_beside("halokit-compile");
  if (path.find('/') == std::string::npos) {
    fail(
        "halokit-compile is not beside this program. Install the component explore, or compile with --pack "
        "where it is and measure here with --run");
  }
  try {
    run_program({path, "direct"});
  } catch (const Error& error) {
    fail("compiling needs Halide 21: install halokit[explore], or name its folder in LD_LIBRARY_PATH ({})",
         error.what());
  }
  return path;
}

std::string program_beside(const std::string& name) {
  const auto beside = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  if (std::filesystem::exists(beside)) return beside;
  // The shared library is installed beside bin/, and the Python module above it.
  Dl_info self{}, program{};
  if (dladdr(reinterpret_cast<void*>(&program_beside), &self) == 0 ||
      dladdr(reinterpret_cast<void*>(getauxval(AT_ENTRY)), &program) == 0 ||
      self.dli_fbase == program.dli_fbase)
    return name;
  for (const char* folder : {"bin", "../bin"}) {
    const auto path = std::filesystem::path(self.dli_fname).replace_filename(folder) / name;
    if (std::filesystem::exists(path)) return path;
  }
  return name;
}

}  // namespace halokit
