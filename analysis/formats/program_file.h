// The trace of a program that blocksched_record ran.
#pragma once

#include <optional>

#include "analysis/formats/files.h"
#include "analysis/model/program.h"

namespace blocksched {

/// Nothing if the bytes are no program's trace. Throws a `BadInput` that begins with `file`.
std::optional<Program> parse_program(const Bytes& bytes, const std::string& file);

}  // namespace blocksched
