#include "analysis/report/report_folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <map>
#include <regex>
#include <set>

#include "analysis/formats/delimited.h"
#include "analysis/formats/files.h"
#include "analysis/model/c_strings.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"
#include "analysis/report/report_json.h"

namespace blocksched {
namespace {

namespace fs = std::filesystem;

/// Lists the files of the report in its folder.
constexpr const char* manifest_name = ".blocksched-report";
constexpr std::array widths{"one-column", "two-column"};

/// A hidden folder inside the report's, so that its files can be renamed into place. While it exists, Ctrl-C
/// ends only the drawing, and so leaves nothing behind.
class Stage {
 public:
  explicit Stage(const fs::path& folder) {
    auto name = (fs::absolute(folder) / ".blocksched-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw fs::filesystem_error("", {errno, std::generic_category()});
    path_ = name;
    interrupt_ = std::signal(SIGINT, [](int) {});
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    std::signal(SIGINT, interrupt_);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  void (*interrupt_)(int) = nullptr;
};

void draw(const fs::path& stage) {
  const char* const chosen = std::getenv("BLOCKSCHED_PYTHON");
  std::vector<std::string> words{chosen != nullptr && *chosen != '\0' ? chosen : "python3", "-B",
                                 installed_file("share/blocksched/draw.py"), stage};
  pid_t child = 0;
  if (const int error =
          posix_spawnp(&child, words[0].c_str(), nullptr, nullptr, c_strings(words).data(), environ)) {
    throw BadInput(
        fmt::format("cannot run {}: {}. A report needs Python 3 with matplotlib and Jinja2 (apt-get install "
                    "python3-matplotlib python3-jinja2); "
                    "BLOCKSCHED_PYTHON names another interpreter",
                    words[0], std::generic_category().message(error)));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) throw BadInput("the report was not drawn, and its folder is as it was");
}

/// By the stem of their files, which they have once for each width.
std::map<std::string, const Figure*> figures_of(const Report& report) {
  std::map<std::string, const Figure*> figures;
  for (const auto& section : report.sections) {
    for (const auto& part : section.parts) {
      if (const auto* const figure = std::get_if<Figure>(&part)) {
        for (const auto* const width : widths) figures[fmt::format("{}/{}", width, figure->name)] = figure;
      }
    }
  }
  return figures;
}

std::set<std::string> earlier_files(const fs::path& folder) {
  static const std::regex ours(R"(index\.html|(one|two)-column/[a-z0-9-]{1,100}\.(pdf|svg|csv))");
  std::set<std::string> files;
  if (!fs::exists(folder / manifest_name)) return files;
  const auto text = read_file(folder / manifest_name, {1 << 24, "16 MiB for a list of files"});
  Lines lines(text);
  while (const auto line = lines.next()) {
    if (std::regex_match(line->begin(), line->end(), ours)) files.emplace(*line);
  }
  return files;
}

void list_files(const fs::path& folder, const std::set<std::string>& files) {
  write_output(folder / manifest_name, fmt::format("{}\n", fmt::join(files, "\n")));
}

void write_into(const Report& report, const fs::path& folder, const std::string& style) {
  const auto json = report_json(report);
  fs::create_directories(folder);
  const Stage stage(folder);
  for (const auto* const width : widths) fs::create_directory(stage.path() / width);
  std::set<std::string> files{"index.html"};
  for (const auto& [stem, figure] : figures_of(report)) {
    files.insert({stem + ".pdf", stem + ".svg", stem + ".csv"});
    write_output(stage.path() / (stem + ".csv"), figure_csv(*figure));
  }
  auto known = earlier_files(folder);
  for (const auto& file : files) {
    if (!known.contains(file) && fs::exists(fs::symlink_status(folder / file))) {
      throw BadInput(fmt::format("{} is not from an earlier report, and would be lost; choose another --out",
                                 (folder / file).string()));
    }
  }
  write_output(stage.path() / "report.json", json);
  write_output(stage.path() / "style", style);
  draw(stage.path());

  for (const auto* const width : widths) fs::create_directories(folder / width);
  known.insert(files.begin(), files.end());
  list_files(folder, known);
  for (const auto& file : known) {
    if (files.contains(file)) {
      fs::rename(stage.path() / file, folder / file);
    } else {
      fs::remove(folder / file);
    }
  }
  list_files(folder, files);
}

}  // namespace

void write_report(const Report& report, const fs::path& folder, const fs::path& style) {
  const auto style_text = style.empty() ? "" : read_file(style, {1 << 20, "1 MiB for a style"});
  try {
    write_into(report, folder, std::string(without_byte_order_mark(style_text)));
  } catch (const fs::filesystem_error& error) {
    throw BadInput(
        fmt::format("cannot write the report into {}: {}", folder.string(), error.code().message()));
  }
}

}  // namespace blocksched
