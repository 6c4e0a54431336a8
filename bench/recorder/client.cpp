#include "bench/recorder/client.h"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "analysis/formats/program_flaws.h"
#include "bench/harness/host.h"
#include "bench/recorder/link.h"
#include "kernels/cuda/device.h"

namespace blocksched::recorder {
namespace {

using trace::Chunk;

constexpr std::uint64_t largest_chunk = std::uint64_t{1} << 30;
constexpr std::size_t most_early_bytes = std::size_t{64} << 20;
// Below it, all that recording added is less than a tenth of a millisecond or so.
constexpr std::uint64_t least_work_for_cost = 100;

std::vector<std::string> words_of(pid_t pid, const char* file, char separator = '\0') {
  std::ifstream in(fmt::format("/proc/{}/{}", pid, file));
  std::vector<std::string> words;
  for (std::string word; std::getline(in, word, separator);) words.push_back(word);
  return words;
}

Rank rank_of(pid_t pid) {
  const auto environment = words_of(pid, "environ");
  if (environment.empty()) return own_rank();
  return rank_by([&environment](const char* name) -> const char* {
    const auto start = std::string(name) + '=';
    const auto found =
        std::ranges::find_if(environment, [&start](const auto& one) { return one.starts_with(start); });
    return found == environment.end() ? nullptr : &(*found)[start.size()];
  });
}

/// To a tick of the kernel's clock, which is 10 ms.
std::uint64_t start_of(pid_t pid) {
  constexpr int fields_before = 19;
  const auto parts = words_of(pid, "stat", ')');
  std::istringstream fields(parts.empty() ? "" : parts.back());
  std::string skipped;
  for (int i = 0; i < fields_before; ++i) fields >> skipped;
  timespec up{};
  clock_gettime(CLOCK_BOOTTIME, &up);
  std::int64_t ticks = 0;
  if (!(fields >> ticks)) return now_ns();
  const auto age = up.tv_sec * 1'000'000'000 + up.tv_nsec - ticks * (1'000'000'000 / sysconf(_SC_CLK_TCK));
  return now_ns() - static_cast<std::uint64_t>(std::max<std::int64_t>(age, 0));
}

template <class Record>
std::span<const Record> as(std::span<const char> bytes) {
  return {reinterpret_cast<const Record*>(bytes.data()), bytes.size() / sizeof(Record)};
}

}  // namespace

Client::Client(int connection, pid_t pid, const Options& options, TracePaths& paths)
    : socket_(connection), pid_(pid), options_(&options), paths_(&paths), reader_([this] {
        try {
          read();
        } catch (const std::exception& error) {
          say(fmt::format("the trace of process {} is cut off: {}", pid_, error.what()));
        }
        shutdown(socket(), SHUT_RDWR);  // Or the program would wait for this thread.
        series_.clear();
        done_ = true;
      }) {}

bool Client::receive(void* into, std::size_t bytes) const {
  for (auto rest = std::span(static_cast<char*>(into), bytes); !rest.empty();) {
    const auto got = recv(socket(), rest.data(), rest.size(), MSG_WAITALL);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    rest = rest.subspan(got < 0 ? 0 : static_cast<std::size_t>(got));
  }
  return true;
}

bool Client::read_header() {
  // Its arguments stay out of the file, since they may hold secrets.
  const auto command = words_of(pid_, "cmdline");
  rank_ = rank_of(pid_);
  header_ = {{"program", std::filesystem::path(command.empty() ? "" : command.front()).filename().string()},
             {"host", describe_host().name},
             {"rank", rank_.number},
             {"ranks", rank_.counted ? rank_.ranks : 0},
             {"recording", recording_number()},
             {"start_ns", start_of(pid_)}};
  std::string magic(trace::magic.size(), '\0');
  trace::FileHeader sent{};
  if (!receive(magic.data(), magic.size()) || magic != trace::magic || !receive(&sent, sizeof sent)) {
    return false;
  }
  std::string json(std::min<std::uint64_t>(sent.json_bytes, largest_chunk), '\0');
  if (!receive(json.data(), json.size())) return false;
  header_.update(Json::parse(json));
  return true;
}

void Client::read() {
  if (!read_header()) return;
  std::vector<char> records;
  for (trace::ChunkHeader chunk{Chunk::end, 0, 0}; receive(&chunk, sizeof chunk);) {
    exited_ = chunk.type == Chunk::end;
    if (exited_ || chunk.records > largest_chunk / std::max(1U, chunk.record_bytes)) return;
    records.resize(chunk.records * chunk.record_bytes);
    if (!receive(records.data(), records.size())) return;
    take(chunk, records);
  }
}

void Client::take(const trace::ChunkHeader& chunk, std::span<const char> records) {
  if (chunk.type == Chunk::status) {
    for (const auto& status : as<trace::StatusRecord>(records)) status_ = status;
  }
  const bool asks = chunk.type == prepare_counters || chunk.type == start_counters;
  if (asks) {
    const auto found = records.size() < sizeof(std::uint64_t)
                           ? series_.end()
                           : series_.find(as<std::uint64_t>(records).front());
    if (found != series_.end() && chunk.type == prepare_counters) found->second.prepare_counters(*options_);
    if (found != series_.end() && chunk.type == start_counters) found->second.start_counters();
  } else {
    keep(chunk, records);
  }
  if (chunk.type == Chunk::work) {
    for (const auto& work : as<trace::WorkRecord>(records)) ++work_[work.device];
  } else if (chunk.type == Chunk::device) {
    for (const auto& device : as<trace::DeviceRecord>(records)) add_device(device);
  }
  if (chunk.type == Chunk::device || asks) send(socket(), "", 1, MSG_NOSIGNAL);
}

void Client::keep(const trace::ChunkHeader& chunk, std::span<const char> records) {
  if (sink_) {
    sink_->append(chunk, records);
    return;
  }
  // Only the latest status matters, and a process may wait for days.
  if (!early_.empty() && chunk.type == Chunk::status && early_.back().first.type == Chunk::status) {
    early_.pop_back();
  }
  early_.emplace_back(chunk, std::vector(records.begin(), records.end()));
  early_bytes_ += chunk.type == Chunk::status ? 0 : records.size();
  const bool failed = (status_.flags & trace::StatusRecord::not_started) != 0;
  if (chunk.type != Chunk::device && !failed && early_bytes_ < most_early_bytes) return;
  path_ = paths_->claim(rank_, pid_);
  sink_.emplace(path_, header_);
  for (const auto& [header, bytes] : std::exchange(early_, {})) sink_->append(header, bytes);
}

void Client::add_device(const trace::DeviceRecord& record) {
  cudaUUID_t bytes{};
  std::ranges::copy(record.uuid, std::begin(bytes.bytes));
  const auto& uuid = uuids_[record.device] = cuda::uuid_text(bytes);
  if (options_->sensors && sink_) series_.try_emplace(record.device, record.device, uuid, *sink_);
}

void Client::hang_up() {
  if (!socket_) return;
  shutdown(socket(), SHUT_RD);
  reader_.join();
  socket_.reset();
  early_.clear();
  if (!sink_) return;
  sink_->note({{"exited", exited_}});
  sink_->close();
}

std::optional<std::string> Client::busiest_gpu() const {
  const auto most = std::ranges::max_element(work_, {}, [](const auto& one) { return one.second; });
  if (most == work_.end() || most->second < least_work_for_cost || !uuids_.contains(most->first)) {
    return std::nullopt;
  }
  return uuids_.at(most->first);
}

void Client::finish(const Json& note) const {
  if (!sink_ || !sink_->end(note)) return;
  for (const auto& loss : losses_in(status_, exited_)) say(fmt::format("{}: {}", path_, loss));
  say(fmt::format("wrote {0}; see `blocksched analyze {0}`", path_));
}

}  // namespace blocksched::recorder
