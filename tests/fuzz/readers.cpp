// libFuzzer's entry points. BLOCKSCHED_FUZZ names the kind of input, and no corpus is needed.
#include <cstdlib>

#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"

namespace blocksched::fuzz {
namespace {

constexpr std::string_view between_files = "\n--next file--\n";

Kind chosen_kind() {
  const char* const name = std::getenv("BLOCKSCHED_FUZZ");  // NOLINT(concurrency-mt-unsafe)
  const auto names = names_of(Kind{});
  const auto* const found = std::ranges::find(names, std::string_view(name == nullptr ? "" : name));
  if (found == names.end()) throw BadInput("set BLOCKSCHED_FUZZ to run, blocks, program, table or rules");
  return static_cast<Kind>(found - names.begin());
}

Input input_of(std::string_view bytes) {
  Input input{chosen_kind(), {}};
  for (auto end = bytes.find(between_files); end != std::string_view::npos; end = bytes.find(between_files)) {
    input.files.emplace_back(bytes.substr(0, end));
    bytes.remove_prefix(end + between_files.size());
  }
  input.files.emplace_back(bytes);
  return input;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  static const auto sound = samples(chosen_kind());
  Mutator mutator(seed);
  if (mutator.below(8) == 0) return LLVMFuzzerMutate(data, size, most);
  auto input = size < 2 || mutator.below(8) == 0 ? mutator.one_of(sound) : input_of({data, size});
  mutator.mutate(input);
  auto bytes = input.files.front();
  for (const auto& file : std::span(input.files).subspan(1)) bytes.append(between_files).append(file);
  return bytes.copy(data, most);
}

/// What a reader refuses stays out of the corpus, since its mutants would be refused too.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const auto input = input_of({data, size});
  return Exercise(input).run() || size < 2 ? 0 : -1;
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

}  // namespace blocksched::fuzz
