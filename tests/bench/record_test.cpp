// blocksched_record with no GPU: what passes through, what is refused, and which files it writes.
#include "tests/support/analyzed.h"
#include "tests/support/cupti.h"
#include "tests/support/made_program.h"

namespace blocksched::test {
namespace {

class Record : public Shell {
 protected:
  void SetUp() override {
    if (sh("command -v blocksched_record").status != 0) GTEST_SKIP() << "this build has no CUPTI";
    // It sends so many bytes of a file as the injected library would.
    write("send.py", R"(import os, socket, sys
with socket.socket(socket.AF_UNIX) as launcher:
    launcher.connect(("\0" + os.environ["BLOCKSCHED_RECORD_SOCKET"]).ljust(108, "\0"))
    launcher.sendall(open("sent", "rb").read(int(sys.argv[1]) if sys.argv[1:] else -1))
    launcher.recv(1)
)");
    MadeProgram made;
    made.header = {{"pid", 7}};
    for (std::uint64_t i = 0; i < 50; ++i) {
      made.launch("kernel", 100 * i, 100 * i + 10, 100 * i + 20, 100 * i + 30);
    }
    sent_bytes = made.bytes().size();
    write("sent", made.bytes());
  }

  std::size_t sent_bytes = 0;
};

TEST_F(Record, StreamsAndStatusPassThrough) {
  const auto finished =
      sh(R"(echo in | blocksched_record -- sh -c 'cat; echo "$1" >&2; exit 41' sh --out=x; echo $?; ls)");
  EXPECT_EQ(finished.out, "in\n41\nsend.py\nsent\n");
  EXPECT_THAT(finished.err,
              testing::StartsWith("--out=x\nblocksched_record: no trace: the command never used CUDA"));
  EXPECT_EQ(sh("blocksched_record -- ./absent").status, 127);
  EXPECT_EQ(sh("blocksched_record -- ./sent").status, 126);
  EXPECT_EQ(
      sh(R"py(python3 -c 'import subprocess; print(subprocess.call(["blocksched_record", "--", "sh", "-c", "kill $$"]))')py")
          .out,
      "-15\n");
  EXPECT_EQ(
      sh("trap 'echo parent' USR1; blocksched_record -- sh -c 'kill -USR1 $PPID; sleep 0.2'; echo $?").out,
      "parent\n0\n");
  const std::string inherited = " grep -E 'Sig(Blk|Ign)' /proc/self/status; ";
  const auto both = sh("trap '' HUP CHLD;" + inherited + "blocksched_record --" + inherited).out;
  EXPECT_EQ(both.substr(0, both.size() / 2), both.substr(both.size() / 2));
}

TEST_F(Record, ASignalArrivesOnceWhoeverItWasFor) {
  write("count.py", R"(import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGTERM])
print(flush=True)
while signal.sigwait([signal.SIGUSR1, signal.SIGTERM]) == signal.SIGUSR1:
    print("got", flush=True)
print("end")
)");
  write("signal_it.py", R"(import os, signal, subprocess, sys, time
job = subprocess.Popen(["blocksched_record", "--", sys.executable, "count.py"], stdout=subprocess.PIPE, text=True, start_new_session=True)
job.stdout.readline()
for kill in os.kill, os.killpg, os.kill, os.killpg:
    kill(job.pid, signal.SIGUSR1)
    print(job.stdout.readline(), end="")
    time.sleep(0.3)
job.terminate()
print(job.stdout.read(), job.wait())
)");
  EXPECT_EQ(sh("python3 signal_it.py").out, "got\ngot\ngot\ngot\nend\n 0\n");
}

TEST_F(Record, BadUsageIsRefusedBeforeTheCommandRuns) {
  write("notes.txt", "mine");
  for (const auto& [words, cause] :
       std::map<std::string, std::string>{{"--out=notes.txt", "is no trace"},
                                          {"--out=no/a.trace", "No such file"},
                                          {"--out={gpu}.trace", "is none of"},
                                          {"--out=.", "Is a directory"},
                                          {"--out=/dev/null", "no plain file"},
                                          {"--interval_us=0", "--interval_us"},
                                          {"--counter", "is no flag"},
                                          {"--list_metrics", "takes no command"}}) {
    expect_refusal("blocksched_record " + words + " -- touch ran", 2, cause);
  }
  expect_refusal("blocksched_record touch ran", 2, "goes after --");
  expect_refusal("CUDA_INJECTION64_PATH=/other.so blocksched_record -- touch ran", 3, "another profiler");
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
  EXPECT_EQ(read("notes.txt"), "mine");
}

TEST_F(Record, AnEarlierTraceStaysUntilThereIsANewOne) {
  EXPECT_EQ(sh("cp sent a.trace; blocksched_record --out=a.trace -- true; cmp sent a.trace").status, 0);
}

TEST_F(Record, ProcessesAndRanksGetFilesOfTheirOwn) {
  EXPECT_EQ(sh(R"(blocksched_record --out=a.trace -- sh -c 'python3 send.py; python3 send.py'
    for rank in 0 1; do
      export OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_LOCAL_RANK=$rank OMPI_COMM_WORLD_SIZE=2
      blocksched_record --out=b.trace -- python3 send.py
      blocksched_record '--out=c{rank}/c.trace' -- python3 send.py
    done
    unset OMPI_COMM_WORLD_LOCAL_RANK
    blocksched_record --out=d.trace -- env SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3 python3 send.py
    PMIX_RANK=0 blocksched_record --out=e.trace -- python3 send.py
    blocksched_record -- python3 send.py 100000 --token=secret
    grep -l secret *.trace
    LC_ALL=C ls *.trace */*.trace | sed -E 's/(pid|-)[0-9]+/\1N/')")
                .out,
            "a.pidN.trace\na.trace\nb.rank0.trace\nb.rank1.trace\nc0/c.trace\nc1/"
            "c.trace\nd.rank3.trace\ne.rank0.trace\npython3-N.trace\n");
  EXPECT_EQ(parsed(sh("blocksched analyze b.rank1.trace --json")).at("summary").at("kernels"), 50);
}

TEST_F(Record, ProcessesThatHaveEndedHoldNoDescriptors) {
  const auto finished = sh(R"py(ulimit -n 40; timeout 60 blocksched_record --out=a.trace -- python3 -c '
for _ in range(60): exec(open("send.py").read())'; blocksched_record --out=b.trace -- python3 send.py; ls a*.trace | wc -l)py");
  EXPECT_EQ(finished.out, "60\n");
  EXPECT_THAT(sh("blocksched analyze a.trace b.trace").out, HasSubstr("from 2 separate recordings"));
}

TEST_F(Record, RangesPastTheLimitAreDroppedWhole) {
  if (!can_call_cupti()) GTEST_SKIP() << cupti_needs_driver;
  const auto analysis =
      parsed(sh("blocksched_record --out=a.trace -- nvtx_cases many; blocksched analyze a.trace --json"));
  EXPECT_EQ(
      row(analysis, "ranges", "before").at("count").get<int>() + analysis.at("dropped_ranges").get<int>(),
      600'000);
  EXPECT_EQ(row(analysis, "ranges", "after").at("count"), 600'000);
  EXPECT_EQ(row(analysis, "ranges", "after").at("depth"), 2);
}

TEST_F(Record, AChunkThatACrashToreStaysOutOfTheFile) {
  const auto analysis = parsed(sh("blocksched_record --out=a.trace -- python3 send.py " +
                                  std::to_string(sent_bytes - 200) + "; blocksched analyze a.trace --json"));
  EXPECT_EQ(analysis.at("summary").at("calls"), 50);
  EXPECT_EQ(analysis.at("summary").at("kernels"), 0);
  EXPECT_EQ(analysis.at("exit_status"), 0);
  EXPECT_THAT(analysis.at("warnings").dump(), HasSubstr("did not run its exit handlers"));
}

TEST_F(Record, AFullDiskStopsTheTraceAndNotTheProgram) {
  const auto finished =
      sh("ulimit -f 1; blocksched_record --out=a.trace -- sh -c 'python3 send.py; echo on; exit 5'");
  EXPECT_EQ(finished.status, 5);
  EXPECT_EQ(finished.out, "on\n");
  EXPECT_THAT(finished.err, HasSubstr("the trace is cut off here"));
  EXPECT_EQ(parsed(sh("blocksched analyze a.trace --json")).at("whole"), false);
}

TEST_F(Record, EveryKindOfNvtxCallIsKept) {
  if (!can_call_cupti()) GTEST_SKIP() << cupti_needs_driver;
  EXPECT_THAT(sh("blocksched_record --out=a.trace -- nvtx_cases").err, HasSubstr("CUPTI did not start"));
  const auto analysis = parsed(sh("blocksched analyze a.trace --json"));
  std::map<std::string, std::pair<int, int>> found;
  for (const auto& one : analysis.at("ranges")) {
    found[one.at("name")] = {one.at("depth"), one.at("count").get<std::optional<int>>().value_or(0)};
  }
  EXPECT_EQ(found, (decltype(found){{"main thread", {0, 0}},
                                    {"early", {1, 1}},
                                    {"wide µ", {2, 1}},
                                    {"mark", {1, 1}},
                                    {"library:registered", {1, 1}},
                                    {"handed over", {1, 1}},
                                    {"left open", {1, 1}},
                                    {"at exit", {2, 1}},
                                    {"worker", {0, 0}},
                                    {"=work", {1, 1000}}}));
  EXPECT_THAT(analysis.at("warnings").dump(), HasSubstr("1 NVTX range never closed"));
}

TEST_F(Record, TheReFrameCheckLogsSharesAndSizes) {
  if (sh("command -v reframe").status != 0) GTEST_SKIP() << "ReFrame is not installed";
  const std::string reframe =
      "HOME=$PWD reframe -c '" BLOCKSCHED_SOURCE
      "/scripts/reframe' -n Record -r --performance-report -S programs='" BLOCKSCHED_BUILD "' ";
  const auto passed = sh(reframe + R"(-S "command=sh -c 'cd $PWD; python3 send.py'")");
  EXPECT_EQ(passed.status, 0) << passed.out;
  EXPECT_THAT(passed.out, HasSubstr("cudaLaunchKernel_share: 100"));
  EXPECT_THAT(passed.out, HasSubstr("to_device_bytes: 0 B"));
  EXPECT_THAT(sh(reframe + "-S command=true").out, HasSubstr("never used CUDA"));
  EXPECT_THAT(sh(reframe + R"(-S "command=sh -c 'cd $PWD; python3 send.py 3000'")").out,
              HasSubstr("exit handlers"));
}

}  // namespace
}  // namespace blocksched::test
