#include "bench/recorder/command.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <thread>
#include <utility>

#include "analysis/model/c_strings.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched::recorder {
namespace {

/// Those that stop a job have to stop this process too, or a shell would not see it.
int block_signals(sigset_t& before) {
  sigset_t all;
  sigfillset(&all);
  for (const int own : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&all, own);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  return signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
}

std::array<int, 2> make_pipe() {
  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw CannotMeasure(fmt::format("no pipe: {}", std::strerror(errno)));
  }
  return ends;
}

}  // namespace

Signals::Signals() : descriptor_(block_signals(before_)) {
  const struct sigaction usual{};  // Where it is ignored, children leave no status.
  sigaction(SIGCHLD, &usual, &child_before_);
}

void Signals::restore() const {
  sigaction(SIGCHLD, &child_before_, nullptr);
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

Witness::Witness() {
  // Another program, so that `pkill blocksched_record` misses it. It inherits the blocked signals.
  const auto ends = make_pipe();
  const Descriptor output(ends[0]);
  input_.emplace(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<std::string> words{"cat"};
  if (posix_spawnp(&pid_, "cat", &actions, nullptr, c_strings(words).data(), environ) != 0) pid_ = 0;
  posix_spawn_file_actions_destroy(&actions);
}

Witness::~Witness() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::uint64_t Witness::signals_received() const {
  constexpr std::string_view key = "ShdPnd:";
  std::ifstream status(fmt::format("/proc/{}/status", pid_));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) {
      return parse_integer<std::uint64_t>(trimmed(line.substr(key.size())), 16).value_or(0);
    }
  }
  return 0;
}

Command::Command(std::vector<std::string> words, const std::map<std::string, std::string>& variables,
                 const Signals& signals)
    : signals_(&signals) {
  auto environment = environment_with(variables);
  const auto arguments = c_strings(words);
  const auto environment_strings = c_strings(environment);

  const auto ends = make_pipe();
  const Descriptor errors(ends[0]);
  pid_ = fork();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
    signals.restore();
    execvpe(arguments.front(), arguments.data(), environment_strings.data());
    const int error = errno;
    _exit(write(ends[1], &error, sizeof error) > 0 && error == ENOENT ? 127 : 126);
  }
  int error = errno;
  close(ends[1]);
  started_ = pid_ > 0 && read(errors.get(), &error, sizeof error) == 0;
  if (started_) return;
  const auto cause = fmt::format("cannot run {}: {}", printable(words.front()), std::strerror(error));
  if (pid_ < 0) throw CannotMeasure(cause);
  fmt::print(stderr, "blocksched_record: {}\n", cause);
}

std::optional<int> Command::take_signals() {
  std::vector<signalfd_siginfo> received;
  const auto take = [&] {
    for (signalfd_siginfo one{}; read(signals_->get(), &one, sizeof one) > 0;) {
      // The rest are this process's own affair, as SIGPIPE is.
      const bool own = one.ssi_signo == SIGCHLD || std::cmp_equal(one.ssi_pid, getpid());
      if (!own) received.push_back(one);
    }
  };
  take();
  if (!received.empty()) {
    // Slurm signals a job's processes one by one.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    take();
    const auto shared = witness_ ? witness_->signals_received() : 0;
    if (shared != 0) witness_.emplace();
    // A command that has left the group, as `timeout` and `setsid` do, got nothing that was for the group.
    const bool in_group = getpgid(pid_) == getpgrp();
    for (const auto& one : received) {
      const auto number = static_cast<int>(one.ssi_signo);
      const bool for_all = (shared >> (one.ssi_signo - 1) & 1U) != 0;
      terminated_ = terminated_ || number == SIGTERM;
      if (std::cmp_not_equal(one.ssi_pid, pid_)) {
        if (!for_all || !in_group) kill(pid_, number);
      } else if (!for_all) {
        kill(getppid(), number);  // The command meant its parent.
      }
    }
  }
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
  witness_.reset();
  return status;
}

void end_like(int status) {
  std::fflush(nullptr);
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  const int number = WTERMSIG(status);
  prctl(PR_SET_DUMPABLE, 0);  // The core that matters is the command's.
  std::signal(number, SIG_DFL);
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  raise(number);
  _exit(128 + number);
}

}  // namespace blocksched::recorder
