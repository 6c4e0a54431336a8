// The Slurm job and the ReFrame check, under the real engines and on made-up GPUs.
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

const std::string scripted_build = R"sh(mkdir -p build
  ln -sf "$(command -v scripted_gpus)" build/blocksched_bench; ln -sf "$(command -v blocksched)" build
  PATH=$PATH:/usr/sbin; unset BLOCKSCHED_BUILD_DIR
)sh";

class Cluster : public Shell {
 protected:
  [[nodiscard]] bool has(const std::string& program) const {
    return sh("PATH=$PATH:/usr/sbin command -v " + program).status == 0;
  }

  [[nodiscard]] Finished reframe(const std::string& variables, const std::string& flags) const {
    return sh(scripted_build + variables +
              " HOME=$PWD reframe -c '" BLOCKSCHED_SOURCE "/scripts/reframe' -r --performance-report " +
              flags);
  }
};

TEST_F(Cluster, TheSlurmJobEndsWithTheFleetsVerdict) {
  if (!has("slurmd") || !has("munged")) GTEST_SKIP() << "Slurm is not installed";
  const auto finished =
      sh(scripted_build + "source '" BLOCKSCHED_SOURCE R"sh(/tests/support/one_node_slurm.sh'
    job() { sbatch --quiet --wait --output="$1.log" ')sh" BLOCKSCHED_SOURCE
                          R"sh(/scripts/slurm/blocksched.sbatch' "$@"; echo $?; }
    export GPUS=123
    job before
    DRIVER=2.0 job same before
    DRIVER=2.0 PERIOD=1.03 job slower before
    GPUS=13 job fewer before
    SLURM_GPUS_ON_NODE=4 job short
    job same before
    job late --threshold=2% before
    srun --ntasks=2 --overcommit scripted_gpus --benchmark_out='ranks/{rank}-{gpu}.json' >/dev/null; ls ranks)sh");
  EXPECT_EQ(finished.out, "0\n0\n1\n3\n3\n2\n2\n0-GPU-10000000.json\n1-GPU-20000000.json\n") << finished.err;
  EXPECT_THAT(read("before.log"), HasSubstr("Verdict: pass (3 GPUs)"));
  EXPECT_THAT(read("slower.log"), HasSubstr("1 regressed across the fleet"));
  EXPECT_THAT(read("fewer.log"), HasSubstr("1 GPU absent"));
}

TEST_F(Cluster, TheReFrameCheckLogsFiguresAndTakesTheVerdict) {
  if (!has("reframe")) GTEST_SKIP() << "ReFrame is not installed";
  const auto plain = reframe("", "-S programs=build --report-file=report.json");
  EXPECT_EQ(plain.status, 0) << plain.out;
  EXPECT_THAT(plain.out, testing::ContainsRegex("turnaround: (300|299.9)[.0-9]* cycles"));
  EXPECT_THAT(read("report.json"), HasSubstr(R"("tool_version": ")" BLOCKSCHED_VERSION));

  ASSERT_EQ(sh("cp blocksched_runs/*/*.json 'the old.json'").status, 0);
  const std::string flags = "-S programs=build -S 'baseline=the old.json'";
  EXPECT_EQ(reframe("DRIVER=2.0", flags).status, 0);
  const auto slower = reframe("PERIOD=1.03", flags);
  EXPECT_EQ(slower.status, 1);
  EXPECT_THAT(slower.out, HasSubstr("exit status 1: Verdict: regression"));
}

TEST_F(Cluster, TheReFrameCheckFailsWithNoGpu) {
  if (!has("reframe") || !BLOCKSCHED_HAVE_CUDA) {
    GTEST_SKIP() << "ReFrame is not installed, or this build has no CUDA";
  }
  const auto finished = reframe("CUDA_VISIBLE_DEVICES=", "-S programs='" BLOCKSCHED_BUILD "'");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("exit status 3: blocksched_bench: "));
}

}  // namespace
}  // namespace blocksched::test
