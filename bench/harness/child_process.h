// The parent's handle on a measuring process.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <variant>

#include "bench/harness/protocol.h"

namespace blocksched {

/// This process's variables as NAME=VALUE, with some replaced or added.
std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes);

/// Owns a file descriptor. Throws if it is given a failed call's result.
class Descriptor {
 public:
  explicit Descriptor(int number);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// While this lives, SIGINT, SIGTERM and SIGHUP only make its descriptor readable. Children inherit the
/// block, so a Ctrl-C reaches the parent alone, which keeps what is finished.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  [[nodiscard]] bool pending() const;

  [[nodiscard]] int get() const { return descriptor_.get(); }

 private:
  sigset_t signals_;
  Descriptor descriptor_;
};

enum class Silence { ended, timed_out, interrupted };

class ChildProcess {
 public:
  /// Starts this program afresh, with the variables that the job's first case asks for.
  explicit ChildProcess(Job job, const Interrupts* interrupts = nullptr);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] pid_t pid() const { return pid_; }

  std::variant<Report, Silence> next(std::chrono::milliseconds patience);

  /// Waits for the end and says how it came. A process that is still measuring stops at its next report, with
  /// the GPU idle: one killed within a kernel can harm the other clients of MPS.
  std::string stop(Silence cause);

 private:
  const Interrupts* interrupts_;
  std::optional<Descriptor> reports_;
  std::string unread_;
  pid_t pid_ = 0;
};

}  // namespace blocksched
