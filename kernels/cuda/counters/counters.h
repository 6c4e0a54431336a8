// A GPU's hardware counters over time, by CUPTI's PM sampling. They count for the whole GPU, and need no
// context.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace blocksched::cuda {

/// Both give the cause and the remedy.
struct NoCounters : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct BadMetrics : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr const char* blocks_launched = "sm__ctas_launched.sum";

struct CounterMetric {
  std::string name;
  std::string meaning;
};

/// What a chip can count. It needs no GPU.
class Chip {
 public:
  virtual ~Chip() = default;

  /// Each with its usual suffix.
  [[nodiscard]] virtual std::vector<CounterMetric> list() const = 0;
  /// Those of the names, or with none a default set. Throws `BadMetrics` unless one pass can count them.
  [[nodiscard]] virtual std::vector<CounterMetric> choose(const std::vector<std::string>& names) const = 0;
};

/// Such as GH100.
std::unique_ptr<Chip> chip_named(const std::string& name);
std::unique_ptr<Chip> chip_of(int device);

struct CounterSample {
  std::uint64_t begin_ns;  ///< On the host's real-time clock.
  std::uint64_t end_ns;
  std::span<const double> values;
};

class Sampler {
 public:
  virtual ~Sampler() = default;

  /// Returns once the first whole sample has begun.
  virtual void start() = 0;
  /// Keeps all that has happened until now.
  virtual void stop() = 0;
  /// Hands over the samples since the last call. False if the buffer overflowed, which loses them and needs a
  /// new start.
  virtual bool decode(const std::function<void(const CounterSample&)>& take) = 0;

  /// How long the GPU may go on between two calls of `decode`.
  [[nodiscard]] virtual std::uint64_t room_ns() const = 0;
  /// Whether the host decodes samples faster than they come.
  [[nodiscard]] virtual bool keeps_up() const = 0;
};

/// Takes up to `memory_bytes` of the host's memory.
std::unique_ptr<Sampler> make_sampler(int device, const std::vector<CounterMetric>& metrics,
                                      std::uint64_t interval_ns, std::size_t memory_bytes);

}  // namespace blocksched::cuda
