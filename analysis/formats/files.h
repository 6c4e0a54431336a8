// Reading and replacing whole files. Every failure is a `BadInput` that names the path and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <span>
#include <string>

namespace blocksched {

struct SizeLimit {
  std::uintmax_t bytes;
  const char* words;  ///< To follow "larger than the limit of".
};

inline constexpr SizeLimit any_file_limit{std::uintmax_t{8} << 30, "8 GiB"};

/// Reads no more than the limit, so an endless pipe is refused too.
std::string read_file(const std::filesystem::path& path, SizeLimit limit = any_file_limit);

/// A file's content, aligned for any record. Changing it does not change the file.
struct Bytes {
  std::span<char> data;
  std::shared_ptr<void> owner;

  [[nodiscard]] std::string_view text() const { return {data.data(), data.size()}; }
};

Bytes bytes_of(std::string content);

/// As `read_file`, with no copy of a regular file. Any other has to fit in memory, and has a lower limit.
Bytes map_file(const std::filesystem::path& path);

/// Beside this program in a build folder, or under the prefix that it is installed to.
std::filesystem::path installed_file(const std::string& name);

/// Fails now if `replace_file` would, and changes nothing.
void check_writable(const std::filesystem::path& path);

/// The path holds its old content or the whole new one, whatever happens. Links are followed, and a device or
/// pipe is written to directly.
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// Writes to `path`, or to standard output where that is empty.
void write_output(const std::filesystem::path& path, const std::string& text);
void write_output(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace blocksched
