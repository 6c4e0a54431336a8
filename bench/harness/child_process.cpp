#include "bench/harness/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "analysis/model/c_strings.h"

namespace blocksched {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A process stuck in the driver may outlive even SIGKILL.
constexpr auto exit_patience = 10s;
// Waiting in slices keeps the time that the job spends suspended out of its deadline.
constexpr auto wait_slice = 100ms;

[[noreturn]] void fail(int error) {
  throw std::system_error(error, std::generic_category(), "cannot run a measuring process");
}

sigset_t interrupt_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // A blocked signal is delivered even if it is ignored, and nohup has to keep its meaning.
  if (struct sigaction action{}; sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
    sigaddset(&signals, SIGHUP);
  }
  return signals;
}

}  // namespace

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) variables.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) fail(errno);
}

Descriptor::~Descriptor() { close(number_); }

Interrupts::Interrupts()
    : signals_(interrupt_signals()), descriptor_(signalfd(-1, &signals_, SFD_CLOEXEC | SFD_NONBLOCK)) {
  sigprocmask(SIG_BLOCK, &signals_, nullptr);
}

Interrupts::~Interrupts() {
  std::array<signalfd_siginfo, 8> handled{};
  [[maybe_unused]] const auto bytes = read(get(), handled.data(), sizeof handled);
  sigprocmask(SIG_UNBLOCK, &signals_, nullptr);
}

bool Interrupts::pending() const {
  pollfd waiting{get(), POLLIN, 0};
  return poll(&waiting, 1, 0) > 0;
}

ChildProcess::ChildProcess(Job job, const Interrupts* interrupts) : interrupts_(interrupts) {
  job.parent_pid = getpid();
  const auto bytes = encode(job);
  const Descriptor input(memfd_create("blocksched_job", MFD_CLOEXEC));
  if (pwrite(input.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) fail(errno);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno);
  reports_.emplace(ends[0]);
  const Descriptor write_end(ends[1]);

  std::vector<std::string> arguments{program_invocation_name, std::string(child_flag)};
  auto variables =
      environment_with(job.cases.empty() ? decltype(Case::environment){} : job.cases.front().environment);
  // Google Benchmark would take its flags from these, and overwrite the parent's output.
  std::erase_if(variables, [](const std::string& one) { return one.starts_with("BENCHMARK_"); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, write_end.get(), report_descriptor);
  // This is the running program even if its file has since been rebuilt.
  const int error = posix_spawn(&pid_, "/proc/self/exe", &actions, nullptr, c_strings(arguments).data(),
                                c_strings(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(error);
}

ChildProcess::~ChildProcess() {
  if (pid_ != 0) stop(Silence::interrupted);
}

std::variant<Report, Silence> ChildProcess::next(std::chrono::milliseconds patience) {
  while (unread_.find('\n') == std::string::npos) {
    std::array<pollfd, 2> waiting{{{interrupts_ != nullptr ? interrupts_->get() : -1, POLLIN, 0},
                                   {reports_ ? reports_->get() : -1, POLLIN, 0}}};
    const int ready = poll(waiting.data(), waiting.size(), static_cast<int>(wait_slice.count()));
    if (ready < 0 && errno == EINTR) continue;
    if (ready < 0) fail(errno);
    if (ready == 0) {
      patience -= wait_slice;
      if (patience <= 0ms) return Silence::timed_out;
      continue;
    }
    // What the child has already reported is kept.
    if (waiting[0].revents != 0 && (waiting[1].revents & POLLIN) == 0) return Silence::interrupted;
    std::array<char, 1 << 16> piece{};
    const auto bytes = read(waiting[1].fd, piece.data(), piece.size());
    if (bytes <= 0) return Silence::ended;
    unread_.append(piece.data(), static_cast<std::size_t>(bytes));
  }
  const auto length = unread_.find('\n');
  auto report = decode_report(std::string_view(unread_).substr(0, length));
  unread_.erase(0, length + 1);
  return report;
}

std::string ChildProcess::stop(Silence cause) {
  const pid_t pid = std::exchange(pid_, 0);
  reports_.reset();
  int status = 0;
  const auto ends_within = [&](std::chrono::seconds patience) {
    const auto deadline = Clock::now() + patience;
    while (waitpid(pid, &status, WNOHANG) == 0) {
      if (Clock::now() > deadline) return false;
      std::this_thread::sleep_for(500us);
    }
    return true;
  };
  if (!ends_within(cause == Silence::ended ? exit_patience : 1s)) {
    kill(pid, SIGKILL);
    if (!ends_within(exit_patience)) return "did not exit";
  }
  return WIFSIGNALED(status)
             ? fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace blocksched
