// How every program here parses its command line.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "analysis/formats/rules_text.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {

/// CLI11 by itself would read 0256 as octal.
// NOLINTNEXTLINE(misc-no-recursion): subcommands nest one deep.
inline void read_integers_as_decimal(CLI::App& app) {
  const auto decimal = [](std::string& text) {
    const auto number = parse_integer<std::int64_t>(text);
    if (!number) return "'" + text + "' is no whole number in plain digits";
    text = std::to_string(*number);
    return std::string();
  };
  for (auto* const option : app.get_options()) {
    if (const auto type = option->get_type_name(); type.starts_with("INT") || type.starts_with("UINT")) {
      option->transform(CLI::Validator(decimal, ""));
    }
  }
  for (auto* const command : app.get_subcommands({})) read_integers_as_decimal(*command);
}

/// Returns false once it has answered --help or --version. Throws `BadInput`.
inline bool parse_arguments(CLI::App& app, std::vector<std::string> words) {
  for (const auto& word : words) {
    // CLI11 would take the next flag for the value, as after --out=$UNSET.
    if (word.starts_with("--") && word.find('=') == word.size() - 1) throw BadInput(word + " has no value");
  }
  read_integers_as_decimal(app);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return false;
  } catch (const CLI::ParseError& error) {
    throw BadInput(std::string(error.what()) + "; see --help");
  }
  return true;
}

inline std::vector<CLI::Option*> add_rule_flags(CLI::App& app, RuleFlags& flags) {
  const auto repeated = [&app](const char* name, std::vector<std::string>& into, const char* meaning) {
    return app.add_option(name, into, meaning)->take_all()->allow_extra_args(false);
  };
  return {repeated("--threshold", flags.thresholds,
                   "The smallest change that matters: PATTERN=5%, PATTERN=off, or 5% for the rest. "
                   "PATTERN is a regular expression, searched for in BENCHMARK/METRIC"),
          app.add_option("--thresholds", flags.file, "A file with one such rule a line"),
          repeated("--judge", flags.judge, "Also judge the metrics that match this pattern")};
}

}  // namespace blocksched
