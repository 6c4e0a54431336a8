// What differs between two runs besides their numbers, and which changes that explains.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/digest.h"

namespace blocksched {

/// What a difference does to verdicts.
enum class Effect {
  none,
  identity,          ///< None either, and expected between two GPUs.
  mentioned,         ///< Named beside a regression as another possible cause.
  rivals_driver,     ///< Explains a change, unless the driver is known to be the same.
  explains_machine,  ///< Explains a change in a metric that depends on the machine.
  explains,
  voids,  ///< The numbers do not measure the same thing, even where they agree.
};

struct Field {
  std::string what;
  std::optional<std::string> value;
  Effect effect;
};

/// What a run records of its circumstances: the same fields, in the same order, for every run.
std::vector<Field> fields_of(const Digest& run);

struct Difference {
  std::string what;
  std::string base;
  std::string now;
  Effect effect = Effect::none;
};

enum class Driver { same, changed, unknown };

constexpr auto names_of(Driver) { return std::array{"same", "changed", "unknown"}; }

Driver driver_between(const GpuEnvironment& base, const GpuEnvironment& now);

inline constexpr const char* slices_differ = "MIG instances hold different GPCs, which differ in speed";

/// A reason other than the driver for a change.
struct Cause {
  std::string reason;
  std::string remedy;
  bool voids = false;
  bool of_the_moment = false;  ///< A later run may be free of it.
  bool in_doubt = false;       ///< More processes could rule it out.
};

struct Circumstances {
  Circumstances(const Digest& base, const Digest& now);

  [[nodiscard]] std::optional<Cause> cause(const RowDigest& base, const RowDigest& now,
                                           const Metric& metric) const;

  std::vector<Difference> differences;
  Driver driver = Driver::same;
  bool other_model = false;
  bool other_card = false;
  bool maybe_one_card = false;  ///< The UUIDs differ, but perhaps only as stand-ins do.
  bool other_slice = false;     ///< Two MIG instances.
};

/// Equal for GPUs that are alike.
std::string model_of(const GpuEnvironment& gpu);

/// Equal for runs whose numbers measure the same thing.
std::string setup_of(const Digest& run);

}  // namespace blocksched
