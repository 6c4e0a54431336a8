// Gathers the many short rows of an export into few writes.
#pragma once

#include <fmt/format.h>

#include <ostream>

namespace blocksched {

struct RowBuffer {
  explicit RowBuffer(std::ostream& to) : out(&to) {}

  void end_row() {
    text.push_back('\n');
    if (text.size() > 1 << 16) send();
  }

  void send() {
    out->write(text.data(), static_cast<std::streamsize>(text.size()));
    text.clear();
  }

  std::ostream* out;
  fmt::memory_buffer text;
};

}  // namespace blocksched
