// The tarball, away from the checkout and the build.
#include "tests/support/cupti.h"
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

using Tarball = Shell;

TEST_F(Tarball, NeedsNothingButTheSystemsRunTime) {
  const auto packed = sh("cpack --config '" BLOCKSCHED_BUILD
                         "/CPackConfig.cmake' -B packed && "
                         "tar xf packed/*.tar.gz && mv blocksched-* 'moved here'");
  ASSERT_EQ(packed.status, 0) << packed.out << packed.err;
  const auto foreign = sh(R"sh(shopt -s nullglob
    env -u LD_LIBRARY_PATH ldd 'moved here'/bin/* 'moved here'/lib/blocksched/libblocksched* | grep '=>' |
    grep -vE '/moved here/|lib(c|dl|gcc_s|m|pthread|rt|util)\.so|ld-linux')sh");
  EXPECT_EQ(foreign.out + foreign.err, "");
  const auto shown =
      sh("'moved here'/bin/blocksched show 'moved here'/share/doc/blocksched/results/h200/*/run.json");
  EXPECT_THAT(shown.out, HasSubstr("block/turnaround")) << shown.err;
  EXPECT_TRUE(std::filesystem::exists(path("moved here/share/blocksched/draw.py")));
  if (!BLOCKSCHED_HAVE_CUDA) return;
  expect_refusal("CUDA_VISIBLE_DEVICES= 'moved here'/bin/blocksched_bench", 3, "blocksched_bench: ");
  if (std::filesystem::exists(BLOCKSCHED_BUILD "/blocksched_record")) {
    EXPECT_EQ(sh("'moved here'/bin/blocksched_record -- sh -c 'exit 7'").status, 7);
  }
  if (std::filesystem::exists(path("moved here/lib/blocksched/libnvperf_host.so")) && can_call_cupti()) {
    const auto loaded = sh(R"sh(ln -s 'moved here'/lib/blocksched lib
      LD_PRELOAD=$(ls "$PWD"/lib/libcupti.so.* | head -1) LD_DEBUG=files host_tests --gtest_filter='Metrics.*' 2>&1 |
      grep -E 'calling init.*nvperf|PASSED|FAILED|SKIPPED')sh");
    EXPECT_THAT(loaded.out, testing::MatchesRegex("[^\n]*/blocksched_test_[^\n]*\n. +PASSED[^\n]*\n"));
  }
}

}  // namespace
}  // namespace blocksched::test
