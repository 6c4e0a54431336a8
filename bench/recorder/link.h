// What the launcher and the injected library agree on. The library sends a trace over a socket, and the
// launcher writes the file, so that a crash cannot tear it.
#pragma once

#include <blocksched/program_records.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <chrono>
#include <string_view>

namespace blocksched::recorder {

/// The socket's name, in the abstract namespace.
inline constexpr const char* socket_variable = "BLOCKSCHED_RECORD_SOCKET";
/// Set where counters are wanted, to the launches on a GPU that go before them.
inline constexpr const char* counters_variable = "BLOCKSCHED_RECORD_COUNTERS";
inline constexpr const char* all_calls_variable = "BLOCKSCHED_RECORD_ALL_CALLS";

/// These hold a GPU's number as eight bytes, and go into no file. The launcher answers them, and a
/// `Chunk::device`, with one byte once it is ready.
inline constexpr auto prepare_counters = static_cast<trace::Chunk>(0x100);
inline constexpr auto start_counters = static_cast<trace::Chunk>(0x101);

/// Attaches or detaches the library in a process that measures its cost. Detaching returns the median time of
/// the kernels meanwhile in ns. Negative if CUPTI refuses.
using Rehearse = double(bool on);
inline constexpr const char* rehearse_symbol = "blocksched_rehearse";

inline sockaddr_un socket_address(std::string_view name) {
  sockaddr_un address{AF_UNIX, {}};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return address;
}

inline std::uint64_t now_ns() {
  const auto since = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(std::chrono::nanoseconds(since).count());
}

}  // namespace blocksched::recorder
