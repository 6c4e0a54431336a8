// The recorded command as a child, which gets the signals and gives the exit status that it would by itself.
#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/harness/child_process.h"

namespace blocksched::recorder {

/// While it lives, signals only make its descriptor readable. It has to be made before any thread.
class Signals {
 public:
  Signals();

  [[nodiscard]] int get() const { return descriptor_.get(); }
  /// For a child, before it runs another program.
  void restore() const;

 private:
  sigset_t before_{};
  struct sigaction child_before_{};
  Descriptor descriptor_;
};

/// An idle process in this one's group. A signal that reaches it too was for the whole group or job, so the
/// command has it already.
class Witness {
 public:
  Witness();
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness();

  [[nodiscard]] std::uint64_t signals_received() const;

 private:
  std::optional<Descriptor> input_;
  pid_t pid_ = 0;
};

class Command {
 public:
  /// Adds the variables to this process's. A command that cannot be run ends with 126 or 127, as in a shell.
  Command(std::vector<std::string> words, const std::map<std::string, std::string>& variables,
          const Signals& signals);

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool started() const { return started_; }
  /// SIGTERM has come, after which a scheduler does not wait long.
  [[nodiscard]] bool terminated() const { return terminated_; }

  /// For when the signals' descriptor is readable. Returns the status of `waitpid` once the command has
  /// ended.
  std::optional<int> take_signals();

 private:
  const Signals* signals_;
  std::optional<Witness> witness_{std::in_place};
  pid_t pid_ = 0;
  bool started_ = false;
  bool terminated_ = false;
};

/// Ends this process as that status of `waitpid` says.
[[noreturn]] void end_like(int status);

}  // namespace blocksched::recorder
