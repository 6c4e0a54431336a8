#include "analysis/formats/trace_cursor.h"

#include <fmt/format.h>

#include <cstring>

#include "analysis/model/error.h"

namespace blocksched {

void damaged(const std::string& how) { throw BadInput("a damaged trace: " + how); }

void damaged_header() { damaged("its header is not the JSON that it should be"); }

void unexpected(const trace::ChunkHeader& chunk) {
  damaged(fmt::format("an unexpected chunk of type {}", static_cast<std::uint32_t>(chunk.type)));
}

TraceCursor::TraceCursor(const Bytes& bytes) : rest_(bytes.data.subspan(trace::magic.size())) {
  const auto header = take<trace::FileHeader>();
  if (header && header->version != trace::version) {
    throw BadInput(fmt::format("trace format {}, and this blocksched reads format {}; use a newer release",
                               header->version, trace::version));
  }
  if (header && header->json_bytes > max_json_bytes) damaged("its header is larger than the limit of 1 MiB");
  if (!header || rest_.size() < header->json_bytes) throw BadInput("the trace is cut off within its header");
  header_ = Json::parse(take_some<char>(header->json_bytes), nullptr, false);
  if (!header_.is_object()) damaged_header();
  if (header->json_bytes % 8 != 0) damaged("its header is not padded");
}

bool TraceCursor::each_chunk(const std::function<bool(const trace::ChunkHeader&)>& read) {
  while (const auto chunk = take<trace::ChunkHeader>()) {
    if (chunk->type == trace::Chunk::end && chunk->record_bytes == 1 && chunk->records == 0) {
      if (!rest_.empty()) damaged("something follows its end; give each trace as a file of its own");
      return true;
    }
    if (!read(*chunk)) break;
  }
  return false;
}

std::optional<std::string> TraceCursor::take_text(std::uint64_t bytes) {
  const auto text = take_some<char>(bytes);
  if (text.size() < bytes) return std::nullopt;
  return std::string(text.data(), strnlen(text.data(), text.size()));
}

}  // namespace blocksched
