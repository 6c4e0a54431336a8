#include "bench/harness/ranks.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

std::optional<int> number_in(const Variables& variables, const char* name) {
  const char* const text = variables(name);
  const auto value = text == nullptr ? std::nullopt : parse_integer<int>(text);
  return value && *value >= 0 ? value : std::nullopt;
}

/// Slurm lists the nodes' tasks as in 2(x3),1.
int slurm_tasks_here(const Variables& variables) {
  const char* const list = variables("SLURM_STEP_TASKS_PER_NODE");
  std::istringstream items(list == nullptr ? "" : list);
  int node = number_in(variables, "SLURM_NODEID").value_or(0);
  for (std::string item; std::getline(items, item, ',');) {
    const auto times = std::min(item.find("(x"), item.size());
    node -= parse_integer<int>(trimmed(std::string_view(item).substr(times), "(x)")).value_or(1);
    if (node < 0) return parse_integer<int>(item.substr(0, times)).value_or(1);
  }
  return 1;
}

void lock(std::optional<Descriptor>& descriptor, const char* name, int mode) {
  // Not in TMPDIR, which launchers may make a rank's own, or share between nodes.
  const auto path = fmt::format("/dev/shm/blocksched-{}.{}", getuid(), name);
  const int file = open(path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0 || flock(descriptor.emplace(file).get(), mode) != 0) {
    throw CannotMeasure(fmt::format("cannot lock {}, by which a node's ranks take turns: {}", path,
                                    std::generic_category().message(errno)));
  }
}

}  // namespace

std::vector<std::string> Rank::share_of(const std::vector<std::string>& gpus) const {
  std::vector<std::string> own;
  const auto step = static_cast<std::size_t>(std::max(1, node_ranks));
  for (auto i = static_cast<std::size_t>(on_node) % gpus.size(); i < gpus.size(); i += step) {
    own.push_back(gpus[i]);
  }
  return own;
}

Rank own_rank() {
  return rank_by([](const char* name) { return std::getenv(name); });
}

Rank rank_by(const Variables& variables) {
  const auto variable = [&variables](const char* name) { return number_in(variables, name); };
  // MPI comes first: under mpirun in a Slurm job, Slurm's variables describe mpirun's helper.
  for (const auto& [rank, ranks, local_rank, local_ranks] :
       {std::array{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
                   "OMPI_COMM_WORLD_LOCAL_SIZE"},
        std::array{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"}}) {
    if (const auto on_node = variable(local_rank)) {
      const int here = variable(local_ranks).value_or(1);
      return {variable(rank).value_or(0), variable(ranks).value_or(1), *on_node, here, here > 1};
    }
  }
  // A batch script has SLURM_NTASKS too, though it runs once. Only srun's tasks have the step's variables.
  if (const auto tasks = variable("SLURM_STEP_NUM_TASKS")) {
    return {variable("SLURM_PROCID").value_or(0), *tasks, variable("SLURM_LOCALID").value_or(0),
            slurm_tasks_here(variables), *tasks > variable("SLURM_STEP_NUM_NODES").value_or(1)};
  }
  for (const auto* const name : {"PMIX_RANK", "PMI_RANK", "PALS_RANKID"}) {
    if (const auto number = variable(name)) {
      const auto size = variable("PMI_SIZE");
      const int ranks = std::max(*number + 1, size.value_or(1));
      return {*number, ranks, 0, 1, ranks > 1, size.has_value()};
    }
  }
  return {};
}

Turn::Turn(const Rank& rank) {
  if (!rank.shares_node) return;
  lock(present_, "present", LOCK_SH);
  lock(measuring_, "measuring", LOCK_EX);
}

Turn::~Turn() {
  measuring_.reset();
  if (!present_) return;
  flock(present_->get(), LOCK_UN);
  flock(present_->get(), LOCK_EX);
}

}  // namespace blocksched
