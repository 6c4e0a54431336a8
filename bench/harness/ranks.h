// This process's place in a job that srun or mpirun started.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/harness/child_process.h"

namespace blocksched {

struct Rank {
  int number = 0;
  int ranks = 1;
  int on_node = 0;  ///< Its number among the ranks of its node.
  int node_ranks = 1;
  bool shares_node = false;  ///< Or may, where the launcher does not say.
  bool counted = true;  ///< Otherwise the launcher does not say, and `ranks` is the least that they can be.

  /// This rank's part of the node's GPUs. Where ranks outnumber them, it is one that another rank has too.
  [[nodiscard]] std::vector<std::string> share_of(const std::vector<std::string>& gpus) const;
};

/// Answers as `getenv` does.
using Variables = std::function<const char*(const char*)>;

Rank rank_by(const Variables& variables);
Rank own_rank();

/// Ranks on one node would share the driver's locks, and perhaps a GPU, so they measure in turn. This waits
/// for the turn. At its end it waits for the others, since mpirun kills them once one rank exits with a
/// verdict.
class Turn {
 public:
  explicit Turn(const Rank& rank);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  std::optional<Descriptor> present_;
  std::optional<Descriptor> measuring_;
};

}  // namespace blocksched
