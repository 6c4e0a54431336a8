#include "analysis/formats/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <random>

#include "analysis/model/error.h"

namespace blocksched {
namespace {

namespace fs = std::filesystem;

constexpr SizeLimit pipe_limit{std::uintmax_t{1} << 30, "1 GiB for a pipe; save it as a file"};

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int error) {
  throw BadInput(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(error)));
}

/// The standard stream that already writes to this path, as /dev/stdout does. Replacing its file would lose
/// the rest.
std::ostream* standard_stream(const fs::path& path) {
  std::error_code ignored;
  if (fs::equivalent(path, "/dev/stdout", ignored)) return &std::cout;
  return fs::equivalent(path, "/dev/stderr", ignored) ? &std::cerr : nullptr;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return standard_stream(path) != nullptr || fs::is_other(fs::status(path, ignored));
}

/// An empty file beside the target, removed unless it has taken the target's place.
class Replacement {
 public:
  explicit Replacement(const fs::path& path) {
    std::error_code error;
    target_ = fs::weakly_canonical(fs::absolute(path), error);
    if (error) fail("write", path, error.value());
    if (fs::is_directory(target_) || !target_.has_filename()) fail("write", path, EISDIR);
    if (fs::exists(target_) && access(target_.c_str(), W_OK) != 0) fail("write", path, errno);
    path_ = target_.parent_path() / fmt::format(".blocksched-{:08x}.tmp", std::random_device{}());
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail("write", path, errno);
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions(), error);
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    close(descriptor_);
    unlink(path_.c_str());
  }

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] bool commit() const {
    return fsync(descriptor_) == 0 && rename(path_.c_str(), target_.c_str()) == 0;
  }

 private:
  fs::path target_;
  fs::path path_;
  int descriptor_ = -1;
};

bool write_to(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (auto* const stream = standard_stream(path)) {
    write(*stream);
    return stream->flush().good();
  }
  std::ofstream out(path, std::ios::binary);
  write(out);
  out.close();
  return out.good();
}

}  // namespace

std::string read_file(const fs::path& path, SizeLimit limit) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail("read", path, errno);
  const auto check_size = [&path, limit](std::uintmax_t bytes) {
    if (bytes > limit.bytes) {
      throw BadInput(fmt::format("{}: larger than the limit of {}", path.string(), limit.words));
    }
  };
  std::string bytes;
  if (fs::is_regular_file(path)) {
    check_size(fs::file_size(path));
    bytes.reserve(fs::file_size(path));
  }
  std::array<char, 1 << 16> piece{};
  while (in.read(piece.data(), piece.size()).gcount() > 0) {
    const auto size = static_cast<std::size_t>(in.gcount());
    check_size(bytes.size() + size);
    bytes.append(piece.data(), size);
  }
  if (in.bad()) fail("read", path, errno);
  return bytes;
}

Bytes bytes_of(std::string content) {
  auto owner = std::make_shared<std::string>(std::move(content));
  return {*owner, owner};
}

Bytes map_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) return bytes_of(read_file(path, pipe_limit));
  if (size == 0 || size > any_file_limit.bytes) return bytes_of(read_file(path));
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("read", path, errno);
  void* const address =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  if (address == MAP_FAILED) fail("read", path, cause);
  return {{static_cast<char*>(address), size}, {address, [size](void* mapped) { munmap(mapped, size); }}};
}

fs::path installed_file(const std::string& name) {
  const auto bin = fs::read_symlink("/proc/self/exe").parent_path();
  for (const auto& prefix : {bin, bin.parent_path()}) {
    if (auto file = prefix / name; fs::exists(file)) return file;
  }
  throw BadInput(fmt::format(
      "{} is neither in {} nor above it; install with cmake --install, not by copying the program", name,
      bin.string()));
}

void check_writable(const fs::path& path) {
  if (!is_stream(path)) {
    const Replacement trial(path);
  } else if (access(path.c_str(), W_OK) != 0) {
    fail("write", path, errno);
  }
}

void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (is_stream(path)) {
    if (!write_to(path, write)) fail("write", path, errno);
    return;
  }
  const Replacement replacement(path);
  if (!write_to(replacement.path(), write) || !replacement.commit()) fail("write", path, errno);
}

void write_output(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (!path.empty()) {
    replace_file(path, write);
    return;
  }
  write(std::cout);
  if (!std::cout.flush()) fail("write", "standard output", errno);
}

void write_output(const fs::path& path, const std::string& text) {
  write_output(path, [&text](std::ostream& out) { out << text; });
}

}  // namespace blocksched
