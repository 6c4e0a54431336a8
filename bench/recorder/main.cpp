// `blocksched_record`: runs a command with the injected library, and writes what its processes send.
#include <dlfcn.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cstring>
#include <filesystem>
#include <list>
#include <random>

#include "analysis/formats/files.h"
#include "analysis/model/error.h"
#include "bench/harness/tool_variables.h"
#include "bench/recorder/client.h"
#include "bench/recorder/command.h"
#include "bench/recorder/cost.h"
#include "bench/recorder/link.h"
#include "kernels/cuda/device.h"

namespace blocksched::recorder {
namespace {

std::string library_path() { return installed_file("lib/blocksched/libblocksched_injected.so"); }

/// The driver would pass over a library that does not load, without a word.
void* load_library() {
  void* const library = dlopen(library_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw CannotMeasure(
        fmt::format("{}; use an installed copy of blocksched, or put the CUPTI of the toolkit that built it "
                    "on LD_LIBRARY_PATH",
                    dlerror()));
  }
  return library;
}

void refuse_other_profilers() {
  for (const char* const name :
       {cuda_injection, nvtx_injection, nsight_compute_variable, sanitizer_variable}) {
    if (const char* const value = std::getenv(name); value != nullptr && *value != '\0') {
      throw CannotMeasure(fmt::format(
          "another profiler is attached, since {} is set, and CUDA takes one at a time; run without it",
          name));
    }
  }
}

/// So that a mistyped name costs no run. Counters that are not to be had are no reason to lose the rest.
void check_metrics(const Options& options) {
  try {
    cuda::device_count();
    static_cast<void>(cuda::chip_of(0)->choose(options.metrics));
  } catch (const cuda::BadMetrics& error) {
    throw BadInput(error.what());
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): said for each GPU that is then used.
  }
}

class Listener {
 public:
  Listener() : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    std::random_device random;
    name_ = fmt::format("blocksched-{:08x}{:08x}", random(), random());
    const auto address = socket_address(name_);
    if (bind(get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(get(), SOMAXCONN) != 0) {
      throw CannotMeasure(fmt::format("cannot open a local socket: {}", std::strerror(errno)));
    }
  }

  [[nodiscard]] int get() const { return socket_.get(); }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Any user can reach such a socket, so it takes this user's processes only.
  void accept_into(std::list<Client>& clients, const Options& options, TracePaths& paths) const {
    for (auto& client : clients) {
      if (client.done()) client.hang_up();
    }
    for (int one = 0; (one = accept4(get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      ucred peer{};
      socklen_t size = sizeof peer;
      if (getsockopt(one, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid()) {
        clients.emplace_back(one, peer.pid, options, paths);
      } else {
        say(fmt::format("process {} is another user's, and is not recorded", peer.pid));
        close(one);
      }
    }
    if (errno == EMFILE) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Until a process ends.
    }
  }

 private:
  Descriptor socket_;
  std::string name_;
};

void finish(std::list<Client>& clients, bool with_cost, pid_t command, int status) {
  std::ranges::for_each(clients, &Client::hang_up);
  std::map<std::string, std::optional<Json>> costs;
  for (const auto& client : clients) {
    auto note = Json::object();
    if (client.pid() == command && WIFEXITED(status)) note["exit_status"] = WEXITSTATUS(status);
    if (client.pid() == command && WIFSIGNALED(status)) note["signal"] = WTERMSIG(status);
    if (const auto gpu = client.busiest_gpu(); gpu && with_cost) {
      if (!costs.contains(*gpu)) costs[*gpu] = recording_cost(*gpu);
      if (const auto& cost = costs[*gpu]) note["cost"] = *cost;
    }
    client.finish(note);
  }
}

/// For as many processes at once as there may be. The command has its limit by now.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

[[noreturn]] void record(const Options& options) {
  refuse_other_profilers();
  TracePaths paths(options.out, options.command.front());
  const Signals signals;
  load_library();
  if (!options.metrics.empty()) check_metrics(options);

  std::optional<Listener> listener(std::in_place);
  std::map<std::string, std::string> variables{{cuda_injection, library_path()},
                                               {nvtx_injection, library_path()},
                                               {socket_variable, listener->name()}};
  if (options.counters) variables[counters_variable] = std::to_string(options.counters_after);
  if (options.all_calls) variables[all_calls_variable] = "1";
  Command command(options.command, variables, signals);

  raise_descriptor_limit();
  std::list<Client> clients;
  std::optional<int> status;
  while (!status) {
    std::array waits{pollfd{signals.get(), POLLIN, 0}, pollfd{listener->get(), POLLIN, 0}};
    poll(waits.data(), waits.size(), -1);
    status = command.take_signals();
    listener->accept_into(clients, options, paths);
  }
  listener.reset();
  finish(clients, !options.skip_cost && !command.terminated(), command.pid(), *status);
  if (std::ranges::none_of(clients, &Client::has_trace) && command.started()) {
    say("no trace: the command never used CUDA. Check that it finds a GPU and its driver, and that it keeps "
        "the environment, which sudo, ssh and containers drop: put blocksched_record after those");
  }
  end_like(*status);
}

ExitStatus run(int argc, char** argv) {
  if (const char* const uuid = std::getenv(cost_variable)) {
    print_recording_cost(uuid, load_library());
    return ExitStatus::fine;
  }
  const auto options = parse_options({argv + 1, argv + argc});
  if (options && !options->list_metrics) record(*options);
  if (options) {
    cuda::device_count();
    std::string text;
    for (const auto& [name, meaning] : cuda::chip_of(0)->list()) {
      text += fmt::format("{:<60}  {}\n", name, meaning);
    }
    write_output("", text);
  }
  return ExitStatus::fine;
}

}  // namespace
}  // namespace blocksched::recorder

int main(int argc, char** argv) {
  return blocksched::exit_status_of("blocksched_record",
                                    [=] { return blocksched::recorder::run(argc, argv); });
}
