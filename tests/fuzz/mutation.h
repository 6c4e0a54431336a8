// Changes that keep most of a file's structure, so that they reach what lies behind its reader.
#pragma once

#include <bit>
#include <cstring>
#include <random>

#include "tests/fuzz/samples.h"

namespace blocksched::fuzz {

class Mutator {
 public:
  explicit Mutator(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t end) { return end == 0 ? 0 : random_() % end; }

  template <class List>
  const auto& one_of(const List& list) {
    return *(list.begin() + static_cast<std::ptrdiff_t>(below(list.size())));
  }

  void mutate(Input& input) {
    auto& file = input.files[below(input.files.size())];
    if (input.kind == Kind::run) {
      change_json(file);
    } else if (is_trace_file(file)) {
      change_trace(file);
    } else {
      change_text(file);
    }
    if (input.kind == Kind::run && below(8) == 0) input.files.front() = input.files.back();
  }

 private:
  static constexpr auto npos = std::string::npos;
  static constexpr std::array numbers{"0",
                                      "1",
                                      "-1",
                                      "2",
                                      "0.5",
                                      "1e-320",
                                      "1e-30",
                                      "1e-9",
                                      "1e9",
                                      "1e15",
                                      "-1e15",
                                      "1e18",
                                      "1e300",
                                      "-1e308",
                                      "1e999",
                                      "65535",
                                      "65536",
                                      "2147483647",
                                      "2147483648",
                                      "-2147483648",
                                      "4294967295",
                                      "4294967296",
                                      "4503599627370496",
                                      "9223372036854775807",
                                      "-9223372036854775808",
                                      "18446744073709551615"};
  static constexpr std::array words{R"("")",         R"("ns")",      R"("cycles")",  R"("MHz")",
                                    R"("ok")",       R"("failed")",  R"("not run")", R"("disturbed")",
                                    R"("headline")", R"("judged")",  R"("shown")",   R"("unsupported")",
                                    R"("higher")",   R"("neither")", R"("host")",    R"("\u0000{}\\%\n<")"};
  static constexpr std::array others{"null", "true", "false", "[]", "{}"};

  /// Of the JSON value that starts there.
  static std::size_t length_at(const std::string& text, std::size_t start) {
    int depth = 0;
    bool quoted = false;
    for (auto at = start; at < text.size(); ++at) {
      const char c = text[at];
      if (c == '"') quoted = !quoted;
      if (quoted) {
        at += c == '\\' ? 1 : 0;
      } else if (c == '[' || c == '{') {
        ++depth;
      } else if (depth == 0 && (c == ',' || c == ']' || c == '}')) {
        return at - start;
      } else if (c == ']' || c == '}') {
        --depth;
      }
    }
    return text.size() - start;
  }

  std::size_t some_value(const std::string& text) {
    const auto mark = text.find_first_of(":,[", below(text.size()));
    return mark == npos ? 0 : mark + 1;
  }

  std::string in_place_of(const std::string& value, const std::string& text) {
    if (below(8) == 0) return one_of(others);
    if (value.starts_with('[')) {
      const auto first = value.substr(1, length_at(value, 1));
      return one_of(std::array<std::string, 3>{"[]", '[' + first + ']', '[' + first + ',' + value.substr(1)});
    }
    if (value.starts_with('{')) return "{}";
    if (!value.starts_with('"') && below(4) != 0) return one_of(numbers);
    if (below(2) == 0) return one_of(words);
    const auto other = some_value(text);
    return text.substr(other, length_at(text, other));
  }

  /// One value, or all under its key, since a mean over processes hides a single one.
  void change_json(std::string& text) {
    auto at = some_value(text);
    const auto value = text.substr(at, length_at(text, at));
    if (const auto colon = value.find("\":"); at > 0 && value.starts_with('"') && colon != npos) {
      text.erase(at - 1, value.size() + 1);
      return;
    }
    const auto changed = in_place_of(value, text);
    const auto key_at = at < 4 || text[at - 1] != ':' ? npos : text.rfind('"', at - 3);
    if (key_at == npos || changed.size() > 100 || below(2) == 0) {
      text.replace(at, value.size(), changed);
      return;
    }
    const auto key = text.substr(key_at, at - key_at);
    for (at = text.find(key); at != npos; at = text.find(key, at + changed.size())) {
      at += key.size();
      text.replace(at, length_at(text, at), changed);
    }
  }

  template <class Value>
  static Value read_at(const std::string& bytes, std::size_t at) {
    std::array<char, sizeof(Value)> value{};
    bytes.copy(value.data(), value.size(), at);
    return std::bit_cast<Value>(value);
  }

  /// The header or a chunk, and where its content lies.
  struct Part {
    trace::ChunkHeader chunk;
    std::size_t at;
    std::size_t bytes;
  };

  static std::vector<Part> parts_of(const std::string& file) {
    constexpr std::size_t head = sizeof(trace::ChunkHeader);
    std::vector<Part> parts;
    for (std::size_t at = head; at <= file.size(); at += parts.back().bytes + head) {
      const auto chunk = at == head
                             ? trace::ChunkHeader{trace::Chunk::note, 1, read_at<std::uint32_t>(file, 12)}
                             : read_at<trace::ChunkHeader>(file, at - head);
      parts.push_back(
          {chunk, at, std::min<std::size_t>(chunk.record_bytes * chunk.records, file.size() - at)});
    }
    return parts;
  }

  void change_note(std::string& file, const Part& part) {
    auto json = file.substr(part.at, part.bytes);
    change_json(json);
    json.resize((json.size() + 8) / 8 * 8, ' ');
    file.replace(part.at, part.bytes, json);
    const std::uint64_t size = json.size();
    const std::size_t width = part.at == sizeof(trace::ChunkHeader) ? 4 : 8;
    std::memcpy(&file[part.at - width], &size, width);
  }

  /// One field of one record, or of all from there on.
  void change_field(std::string& file, const Part& part) {
    const std::size_t size = part.chunk.record_bytes;
    const auto width = std::min(size, one_of(std::array<std::size_t, 6>{1, 2, 4, 4, 8, 8}));
    const auto field = below(size / width) * width;
    const auto power = std::uint64_t{1} << below(8 * width);
    const auto way = below(8);
    const auto first = below(2) * below(part.bytes / size);
    const auto end = below(2) == 0 ? first + 1 : part.bytes / size;
    for (auto record = first; record < end; ++record) {
      const auto at = part.at + record * size + field;
      const auto old = read_at<std::uint64_t>(file, at);
      const auto before = read_at<std::uint64_t>(file, at - std::min(at, sizeof old));
      const auto value = std::array<std::uint64_t, 8>{
          0, ~std::uint64_t{0}, power, power - 1, old + power, old - power, before, old ^ power}[way];
      std::memcpy(&file[at], &value, width);
    }
  }

  /// A record's first two fields are its start and end, which a reader wants in order.
  void move_records(std::string& file, const Part& part) {
    const std::size_t size = part.chunk.record_bytes;
    const auto step = (std::uint64_t{1} << below(64)) * (below(3) == 0 ? ~std::uint64_t{0} : 1);
    const auto first = below(part.bytes / size);
    const auto end = below(2) == 0 ? first + 1 : part.bytes / size;
    for (auto at = part.at + first * size; at < part.at + end * size; at += size) {
      auto times = read_at<std::array<std::uint64_t, 2>>(file, at);
      for (auto& time : times) time += step;
      std::memcpy(&file[at], &times, sizeof times);
    }
  }

  void change_trace(std::string& file) {
    constexpr std::size_t head = sizeof(trace::ChunkHeader);
    const auto parts = parts_of(file);
    if (parts.empty()) return;
    const auto part = one_of(parts);
    const auto way = below(16);
    if (way == 0) {
      file.resize(part.at + below(part.bytes));
    } else if (way == 1) {
      file.erase(part.at - head, head + part.bytes);
    } else if (way == 2) {
      file.insert(one_of(parts).at - head, file.substr(part.at - head, head + part.bytes));
    } else if (way == 3 || part.chunk.record_bytes == 0 || part.bytes < part.chunk.record_bytes) {
      change_field(file, {{part.chunk.type, head, 1}, part.at - head, head});
    } else if (part.chunk.type == trace::Chunk::note) {
      change_note(file, part);
    } else if (way < 7 && part.chunk.record_bytes >= head) {
      move_records(file, part);
    } else {
      change_field(file, part);
    }
  }

  void change_text(std::string& text) {
    constexpr std::string_view marks = ",;\t |\"'\r\n#-+.eEx%=()[]{}*?\\^$";
    const auto at = below(text.size());
    const auto way = below(6);
    if (way == 0) {
      text.insert(at, 1 + below(2) * below(4), one_of(marks));
    } else if (way == 1) {
      text.erase(at, below(8) == 0 ? npos : below(30));
    } else if (way == 2) {
      text.insert(at, text.substr(below(text.size()), below(30)));
    } else if (const auto first = text.find_first_of("0123456789", at); first != npos) {
      const auto begin = text.find_last_not_of("0123456789", first) + 1;
      text.replace(begin, text.find_first_not_of("0123456789", first) - begin, one_of(numbers));
    }
  }

  std::mt19937_64 random_;
};

}  // namespace blocksched::fuzz
