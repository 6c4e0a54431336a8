// One metric's verdict in words, cells and records, for every output that shows verdicts.
#pragma once

#include <string>

#include "analysis/compare/comparison.h"
#include "analysis/formats/records.h"

namespace blocksched {

/// A fraction in percent, with a sign and the digits that its size calls for.
std::string signed_percent(double fraction);

/// "GPU-… on HOST".
std::string gpu_label(const Environment& environment);

/// "BENCHMARK METRIC".
std::string metric_label(const Judgement& judgement);

/// The change and its 95% interval, as far as there are any.
std::string change_text(const Judgement& judgement);
std::string interval_text(const std::optional<Change>& change);

/// "better", "worse", "alike" or "unclear", whatever the cause.
std::string numbers_word(const Judgement& judgement);

/// The reason and the remedy as sentences, or nothing.
std::string explanation(const Judgement& judgement);

/// Adds its fields behind those of `record`.
Record with_judgement(Record record, const Judgement& judgement);

Record source_record(const Source& source);

/// "regression", "incomplete", "undecided" or "pass".
std::string outcome_of(ExitStatus status);

}  // namespace blocksched
