// The file that a tracer writes. Needs C++17, POSIX and no CUDA.
#pragma once

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include "trace_format.h"

namespace blocksched::trace {

class TraceOutput {
 public:
  /// Fills in {pid}. Throws, and changes nothing, if the file is no trace or another tracer is writing it.
  TraceOutput(const std::string& path, const std::string& json)
      : path_(with_pid(path)), lock_(locked(path_)), out_(path_, std::ios::binary), writer_(out_, json) {
    flush();
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  Writer& writer() { return writer_; }

  /// For a launch of this kernel.
  Writer& writer(const std::string& name) {
    if (!named_ || name != name_) writer_.name(name_ = name);
    named_ = true;
    return writer_;
  }

  void flush() {
    if (!out_.flush()) fail(path_, std::generic_category().message(errno));
  }

  void end() {
    writer_.end();
    flush();
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  using File = std::unique_ptr<std::FILE, Close>;

  [[noreturn]] static void fail(const std::string& path, const std::string& why) {
    throw std::runtime_error("blocksched: cannot write " + path + ": " + why);
  }

  static std::string with_pid(std::string path) {
    const std::string mark = "{pid}";
    for (auto at = path.find(mark); at != std::string::npos; at = path.find(mark)) {
      path.replace(at, mark.size(), std::to_string(getpid()));
    }
    return path;
  }

  static File locked(const std::string& path) {
    File file(std::fopen(path.c_str(), "a+e"));
    if (!file) fail(path, std::generic_category().message(errno));
    // Some cluster file systems have no locks, which is no reason to give up.
    if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fail(path, "another tracer is writing it; put {pid} into the name");
    }
    std::string start(magic.size(), '\0');
    if (lseek(fileno(file.get()), 0, SEEK_END) > 0 &&
        (pread(fileno(file.get()), start.data(), start.size(), 0) < 0 || start != magic)) {
      fail(path, "it exists and is no trace");
    }
    return file;
  }

  std::string path_;
  File lock_;
  std::ofstream out_;
  Writer writer_;
  std::string name_;
  bool named_ = false;
};

}  // namespace blocksched::trace
