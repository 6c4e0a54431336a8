// What goes wrong on a real machine. Each ends with right numbers or a refusal, and the earlier run intact.
#include <thread>

#include "bench/harness/gpu/gpu.h"
#include "tests/support/bench_test.h"

namespace blocksched::test {
namespace {

const std::string bench = "blocksched_bench --benchmark_filter=judged --processes=2";

class Faults : public Hopper {
 protected:
  void SetUp() override {
    Hopper::SetUp();
    if (IsSkipped()) return;
    quiet_ = measure(bench);
    saved_ = read("run.json");
  }

  /// Measures into the quiet run's file, and returns the new run from wherever it was saved.
  [[nodiscard]] std::optional<blocksched::Run> again(const Finished& finished) const {
    if (finished.status == 0) return read_run("run.json");
    EXPECT_EQ(finished.status, 3) << finished.err;
    EXPECT_EQ(read("run.json"), saved_);
    if (!std::filesystem::exists(path("run.partial1.json"))) return std::nullopt;
    auto run = read_run("run.partial1.json");
    std::filesystem::remove(path("run.partial1.json"));
    return run;
  }

  /// Returns the number of steady headlines that the run has.
  [[nodiscard]] int expect_right(const blocksched::Run& run) const {
    int compared = 0;
    for (const auto& result : run.results) {
      for (const auto& metric : result.metrics) {
        const auto found = summarize(result).metric(metric.name);
        const bool repeats = metric.noise == Noise::steady || metric.noise == Noise::machine;
        if (!found || metric.role != Role::headline || !repeats) continue;
        EXPECT_NEAR(found->value / value(quiet_, result.name, metric.name), 1, 0.01) << result.name;
        ++compared;
      }
    }
    return compared;
  }

  [[nodiscard]] const std::string& saved() const { return saved_; }

 private:
  blocksched::Run quiet_;
  std::string saved_;
};

TEST_F(Faults, AChildKilledMidwayCostsOneRow) {
  const auto run = again(sh(bench + R"( --benchmark_out=run.json --trace_out=traces &
    until compgen -G 'traces/*.trace' >/dev/null || ! kill -0 $!; do sleep 0.002; done
    sleep 0.004; pkill -KILL -P $!; wait $!)"))
                       .value();
  EXPECT_GT(expect_right(run), 5);
  // The kill may also fall between two rows.
  EXPECT_LE(std::ranges::count(run.results, Status::failed,
                               [](const Result& result) { return summarize(result).status; }),
            1);
}

TEST_F(Faults, AFullDiskStillGivesTheTable) {
  if (sh("unshare -rm mount -t tmpfs none .").status != 0) GTEST_SKIP() << "no file system can be mounted";
  const auto finished =
      sh("mkdir disk; unshare -rm bash -c 'mount -t tmpfs -o size=1m none disk; cp run.json disk; "
         "cat /dev/zero >disk/rest; " +
         bench + " --benchmark_out=disk/run.json; status=$?; rm disk/rest; cp -r disk after; exit $status'");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("cannot write disk/run.json: No space left"));
  EXPECT_THAT(finished.out, HasSubstr("block/turnaround"));
  EXPECT_EQ(sh("ls -A after").out, "run.json\n");
  EXPECT_EQ(read("after/run.json"), saved());
}

TEST_F(Faults, ANearlyFullGpuGivesRightNumbersOrSaysSo) {
  if (cuda::compute_mode(0) != "default") GTEST_SKIP() << "the compute mode admits no neighbour";
  // From no room for a context, through room for some rows, to room for all.
  for (const std::size_t left_mib : {64U, 544U, 560U, 600U, 1000U}) {
    std::size_t free = 0;
    std::size_t total = 0;
    cuda::check(cudaMemGetInfo(&free, &total));
    cuda::DeviceBuffer taken;
    taken.reserve<char>(free - (left_mib << 20));
    write("run.json", saved());
    const auto finished = sh(bench + " --benchmark_out=run.json");
    const auto run = again(finished);
    const int compared = run ? expect_right(*run) : 0;
    if (finished.status != 0) {
      EXPECT_THAT(finished.out + finished.err, HasSubstr("too little free memory")) << left_mib;
    }
    EXPECT_TRUE(left_mib < 1000 || compared > 5);
  }
}

TEST_F(Faults, WithEveryCpuLoadedTheDeviceRowsAreRightOrWithheld) {
  std::vector<std::jthread> load(2 * std::size_t{std::thread::hardware_concurrency()});
  for (auto& thread : load) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  EXPECT_GT(expect_right(again(sh(bench + " --benchmark_out=run.json")).value()), 0);
}

}  // namespace
}  // namespace blocksched::test
