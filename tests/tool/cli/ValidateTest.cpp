#include "Smfit.h"
#include "StandInToolkit.h"

namespace smfit {
namespace {

using testing::HasSubstr;

class Validate : public testing::Test {
protected:
  void programs(const std::string &Old, const std::string &New) {
    Project.write("old/main.cu", Old);
    Project.write("new/main.cu", New);
  }

  ProcessResult validate(std::vector<std::string> Words) {
    Words.insert(Words.begin(), {"validate", "old", "new"});
    return smfit(Project, Words, Toolkit.environment("90"));
  }

  ProcessResult onGpu(std::vector<std::string> Words = {}) {
    Words.insert(Words.end(), {"--on", "gpu", "--run", "./app"});
    return validate(Words);
  }

  StandInToolkit Toolkit;
  TestProject Project{
      {{"old/Makefile", StandInMakefile}, {"new/Makefile", StandInMakefile}}};
};

TEST_F(Validate, EqualResultsAreTheSameWhateverTheClockSays) {
  std::string Program =
      "date; pwd; echo 42; mkdir out; echo 7 >>'out/a b.dat'\n";
  programs(Program, Program + "# ported\n");
  TestFiles Before = Project.snapshot();
  ProcessResult Result = onGpu({"--compare", "*.dat", "--format", "json"});
  EXPECT_EQ(Result.Status, 0) << Result.Output;
  EXPECT_EQ(jsonAt(Result, "verdict"), "same");
  EXPECT_EQ(jsonAt(Result, "on"), "gpu");
  EXPECT_EQ(jsonAt(Result, "launches"), R"({"heat":1})");
  EXPECT_EQ(jsonAt(Result, "links/0/compared"),
            R"({"copies":0,"files":1,"lines":2})");
  EXPECT_THAT(jsonAt(Result, "links/0/left_out/0"), HasSubstr("line 1"));
  EXPECT_EQ(Project.snapshot(), Before);
}

TEST_F(Validate, AnOldOutputFileDoesNotPassForANewOne) {
  programs("echo ok; echo 7 >a.dat\n", "echo ok\n");
  Project.write("new/a.dat", "7\n");
  ProcessResult Result = onGpu({"--compare", "a.dat"});
  EXPECT_EQ(Result.Status, 3);
  EXPECT_THAT(Result.Output, HasSubstr("a.dat is no longer written"));
}

TEST_F(Validate, APortThatHangsIsDifferent) {
  programs("echo 1\n", "echo 1; sleep 1000\n");
  ProcessResult Result = onGpu({"--time-limit", "3"});
  EXPECT_EQ(Result.Status, 3);
  EXPECT_THAT(Result.Output, HasSubstr("stopped after 3 s"));
}

TEST_F(Validate, APortThatWritesWithoutEndIsInconclusive) {
  for (std::string To : {"", ">&2", ">>a.dat"}) {
    programs("echo 1; echo 7 >a.dat\n",
             "while :; do seq 50000 " + To + "; sleep 0.1; done\n");
    ProcessResult Result = onGpu(
        {"--output-limit", "1", "--time-limit", "60", "--compare", "a.dat"});
    EXPECT_EQ(Result.Status, 1) << To;
    EXPECT_THAT(Result.Output,
                HasSubstr("wrote more than 1 MB (--output-limit)"));
  }
}

TEST_F(Validate, AnOriginalThatFailsIsInconclusive) {
  programs("echo 'no input' >&2; exit 4\n", "echo 1\n");
  ProcessResult Result = onGpu();
  EXPECT_EQ(Result.Status, 1);
  EXPECT_THAT(Result.Output, HasSubstr("exits with status 4\n  no input"));
}

TEST_F(Validate, ABuildThatCompilesNothingIsInconclusive) {
  programs("echo 1\n", "echo 2\n");
  ProcessResult Result =
      validate({"--on", "gpu", "--build", "true", "--run", "echo 1"});
  EXPECT_EQ(Result.Status, 1);
  EXPECT_THAT(Result.Output, HasSubstr("never called nvcc"));
}

TEST_F(Validate, AKitInsideTheProjectGoesAndComesBack) {
  programs("echo 1.0\n", "echo 1.001\n");
  ASSERT_EQ(validate({"--run", "./app", "--kit", "old/kit"}).Status, 0);
  runProcess({.Arguments = {"./run.sh"},
              .Directory = Project.path("old/kit"),
              .Environment = Toolkit.environment("90")});
  EXPECT_EQ(validate({"--results", "old/kit/results"}).Status, 3);
  EXPECT_EQ(validate({"--results", "old/kit", "--tolerance", "0.01"}).Status,
            0);
  Project.write("old/main.cu", "echo 1.001 # edited\n");
  ProcessResult Stale = validate({"--results", "old/kit"});
  EXPECT_EQ(Stale.Status, 2);
  EXPECT_THAT(Stale.Errors, HasSubstr("come from other sources"));
}

/// Doubles 1024 numbers through shared memory, and prints the first.
std::string tiled(int Threads, const std::string &Index = "threadIdx.x") {
  return "#define THREADS " + std::to_string(Threads) + "\n#define INDEX " +
         Index + R"(
#include <stdio.h>
__global__ void twice(int *out) {
  __shared__ int tile[THREADS];
  int i = blockIdx.x * THREADS + threadIdx.x;
  tile[INDEX] = 2 * i;
  out[i] = tile[INDEX];
}
int main() {
  int *out, host[1024];
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  cudaMalloc(&out, sizeof host);
  twice<<<1024 / THREADS, THREADS>>>(out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  printf("%s: %d\n", gpu.name, host[1]);
}
)";
}

TEST_F(Validate, OnTheCpuOnlyThePortRunsUnderTheLimits) {
  programs(tiled(1024), tiled(256));
  std::vector<std::string> Words = {"--on",     "cpu",   "--run",    "./app",
                                    "--target", "sm_13", "--format", "json"};
  ProcessResult Result = validate(Words);
  EXPECT_EQ(Result.Status, 0) << Result.Output;
  EXPECT_EQ(jsonAt(Result, "on"), "cpu");
  EXPECT_EQ(jsonAt(Result, "launches"), R"({"twice":1})");
  EXPECT_THAT(jsonAt(Result, "notes"), HasSubstr("rounding"));

  programs(tiled(1024), tiled(1024));
  EXPECT_THAT(jsonAt(validate(Words), "reason"),
              HasSubstr("the target refuses twice"));
}

TEST_F(Validate, TheSanitizerFindsWhatTheOutputsDoNotShow) {
  programs(tiled(256), tiled(256, "threadIdx.x / 2"));
  ProcessResult Result = validate({"--run", "./app", "--sanitize"});
  EXPECT_EQ(Result.Status, 3);
  EXPECT_THAT(Result.Output, HasSubstr("a new sanitizer fault: race in twice"));
}

TEST_F(Validate, BadUsageIsNamed) {
  for (const auto &[Words, Message] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{}, "--run"},
           {{"--run", "x", "--partition", "gpu"}, "need --on slurm"},
           {{"--run", "x", "--on", "gpu", "--sanitize"}, "--on cpu"},
           {{"--run", "x", "--kit", "k", "--results", "r"}, "one of them"},
           {{"--run", "x", "--kit", "k", "--compare", "../*"}, "inside"},
           {{"--run", "x", "--time-limit", "soon"}, "whole seconds"},
           {{"--run", "x", "--output-limit", "1G"}, "whole megabytes"},
           {{"--results", "old"}, "does not hold the results"}}) {
    ProcessResult Result = validate(Words);
    EXPECT_EQ(Result.Status, 2) << Message;
    EXPECT_THAT(Result.Errors, HasSubstr(Message));
  }
  EXPECT_THAT(smfit(Project, {"validate", "old", "gone", "--run", "x"}).Errors,
              HasSubstr("gone"));
}

} // namespace
} // namespace smfit
