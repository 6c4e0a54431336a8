#include "bench/recorder/injected/channel.h"

#include <cxxabi.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

namespace blocksched::recorder {
namespace {

using trace::Chunk;

constexpr std::size_t most_ranges = std::size_t{1} << 20;
constexpr std::size_t most_name_bytes = std::size_t{128} << 20;
constexpr std::size_t longest_name = std::size_t{1} << 16;
constexpr std::size_t bytes_an_entry = 96;

thread_local std::uint32_t own_thread = 0;

ino_t inode_of(int descriptor) {
  struct stat about{};
  return fstat(descriptor, &about) == 0 ? about.st_ino : 0;
}

std::string demangled(const std::string& name) {
  // It would also take a kernel named `f` for the type float.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? std::string(text.get()).substr(0, longest_name) : name;
}

}  // namespace

template <class Write>
void Channel::transmit(Write write, bool wait) {
  const std::scoped_lock lock(sending_);
  // The program may have closed the socket, and have its number for one of its own.
  if (inode_of(socket_) != inode_) writer_.reset();
  connected_ = writer_.has_value();
  if (!writer_) return;
  std::vector<std::string> names;
  std::vector<trace::RangeRecord> ranges;
  {
    const std::scoped_lock inner(gathering_);
    names.swap(names_);
    ranges.swap(ranges_);
  }
  for (auto& one : names) writer_->name(std::move(one));
  if (!ranges.empty()) writer_->append(Chunk::ranges, ranges.data(), ranges.size());
  write(*writer_);

  for (auto rest = bytes_.view(); !rest.empty();) {
    const auto sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      writer_.reset();  // The program goes on without the launcher.
      return;
    }
    rest.remove_prefix(sent < 0 ? 0 : static_cast<std::size_t>(sent));
  }
  bytes_.str({});
  char answer = 0;
  // NOLINTNEXTLINE(readability-implicit-bool-conversion): within the macro.
  if (wait) TEMP_FAILURE_RETRY(recv(socket_, &answer, 1, 0));
}

bool Channel::connect() {
  const char* const launcher = std::getenv(socket_variable);
  if (launcher == nullptr) return false;
  const auto address = socket_address(launcher);
  const std::scoped_lock lock(sending_);
  socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return false;
  inode_ = inode_of(socket_);
  writer_.emplace(bytes_, R"({"pid":)" + std::to_string(getpid()) + "}");
  return true;
}

void Channel::abandon() const {
  if (inode_of(socket_) == inode_) close(socket_);
}

std::uint32_t Channel::name(std::string_view text, bool mangled) {
  text = text.substr(0, longest_name);
  const std::scoped_lock lock(gathering_);
  if (name_bytes_ > most_name_bytes && !ids_.contains(text)) text = "(names past the limit)";
  if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
  const auto& [key, id] = *ids_.emplace(text, static_cast<std::uint32_t>(ids_.size())).first;
  name_bytes_ += key.size() + bytes_an_entry;
  names_.push_back(mangled ? demangled(key) : key);
  return id;
}

bool Channel::add(const trace::RangeRecord& range) {
  const bool closes = range.event == trace::RangeEvent::pop || range.event == trace::RangeEvent::end;
  std::size_t waiting = 0;
  {
    const std::scoped_lock lock(gathering_);
    waiting = ranges_.size();
    if (waiting >= (closes ? 2 : 1) * most_ranges) return false;
    ranges_.push_back(range);
  }
  // They come faster than the flushes take them.
  if (waiting >= most_ranges / 4 && connected_) transmit([](trace::Writer&) {});
  return true;
}

void Channel::send(std::span<const trace::CallRecord> calls, std::span<const trace::WorkRecord> work) {
  transmit([&](trace::Writer& writer) {
    if (!calls.empty()) writer.append(Chunk::calls, calls.data(), calls.size());
    if (!work.empty()) writer.append(Chunk::work, work.data(), work.size());
  });
}

void Channel::send(trace::StatusRecord status) {
  status.dropped_ranges = dropped_ranges_;
  transmit([&status](trace::Writer& writer) { writer.append(Chunk::status, &status, 1); });
}

void Channel::announce(const trace::DeviceRecord& device) {
  transmit([&device](trace::Writer& writer) { writer.append(Chunk::device, &device, 1); }, true);
}

void Channel::ask(Chunk what, std::uint64_t device) {
  transmit([&](trace::Writer& writer) { writer.append(what, &device, 1); }, true);
}

void Channel::end() {
  transmit([](trace::Writer& writer) { writer.end(); });
  const std::scoped_lock lock(sending_);
  writer_.reset();
}

Channel& channel() {
  static Channel* own = [] {
    // The child's copy may be locked by a thread that it does not have.
    pthread_atfork(nullptr, nullptr, [] {
      own->abandon();
      own = new Channel;
      own_thread = 0;
    });
    return new Channel;
  }();
  return *own;
}

std::uint32_t thread_id() {
  if (own_thread == 0) own_thread = static_cast<std::uint32_t>(gettid());
  return own_thread;
}

}  // namespace blocksched::recorder
