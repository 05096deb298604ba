#include "Smfit.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;

ProcessResult tune(const TestProject &Project, std::vector<std::string> Words) {
  Words.insert(Words.begin(), {"port", ".", "--target", "sm_13", "--tune"});
  return smfit(Project, Words);
}

/// Makes each launch that was recorded below \p Folder take \p Microseconds.
void setTimes(const fs::path &Folder, const std::string &Microseconds) {
  ProcessResult Edit =
      runProcess({{"find", Folder, "-name", "*.rec", "-exec", "sed", "-i",
                   "/^launch/s/[^\t]*$/" + Microseconds + "/", "{}", "+"}});
  ASSERT_EQ(Edit.Status, 0) << Edit.Errors;
}

// The original does not run on the target, so the spill is both a contender and
// what the retile is compared with.
TEST(Tune, TakesThePlanThatTheKitFoundFastest) {
  TestProject Project(fixture("heat"));
  TemporaryFolder Elsewhere;
  fs::path Kit = Elsewhere.path() / "a kit";
  ASSERT_EQ(tune(Project, {"--run", "./heat 2", "--kit", Kit}).Status, 0);
  EXPECT_EQ(Project.snapshot(), fixture("heat"));
  ProcessResult Run = smfit(
      Project, {"emulate", "--target", "sm_13", "--", "sh", Kit / "run.sh"},
      {{"SMFIT_GPU", "13"}});
  ASSERT_EQ(Run.Status, 0) << Run.Errors;

  // The cost model expects the retile to win.
  setTimes(Kit / "results", "1000");
  setTimes(Kit / "results/plan-1/ported", "3000");
  ProcessResult Result = tune(Project, {"--results", Kit, "--apply"});
  EXPECT_EQ(Result.Status, 0) << Result.Errors;
  EXPECT_THAT(Result.Output,
              AllOf(HasSubstr("retile of diffuse: 6.000 ms in kernels"),
                    HasSubstr("spill of diffuse: 2.000 ms in kernels"),
                    HasSubstr("these are the CPU's times")));
  EXPECT_THAT(Project.read("heat.cu"), AllOf(HasSubstr("#define TILE_X 48"),
                                             HasSubstr("smfit::Spill<")));
}

/// Its block is too large too, so every plan starts with the same step.
const TestFiles Squares = {
    {"Makefile", "app: main.cu\n\tnvcc -arch=sm_20 main.cu -o app\n"},
    {"main.cu", R"(#include <stdio.h>
__global__ void k(int *p) {
  __shared__ int a[4096];
  for (int i = threadIdx.x; i < 4096; i += 1024) a[i] = i * i;
  __syncthreads();
  if (threadIdx.x == 0) *p = a[*p] + a[4095];
}
int main() {
  int value = 3, *p;
  cudaMalloc(&p, sizeof value);
  cudaMemcpy(p, &value, sizeof value, cudaMemcpyHostToDevice);
  k<<<1, 1024>>>(p);
  cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
})"}};

TEST(Tune, TimesTheEndOfAnArrayAgainstTheWhole) {
  TestProject Project(Squares);
  TemporaryFolder Kit;
  ASSERT_EQ(tune(Project, {"--rewrite", "launch,spill", "--run", "./app",
                           "--kit", Kit.path()})
                .Status,
            0);
  smfit(Project, {"emulate", "--", "sh", Kit.path() / "run.sh"},
        {{"SMFIT_GPU", "20"}});
  auto Patch = [&] {
    return tune(Project, {"--rewrite", "launch,spill", "--results", Kit.path()})
        .Output;
  };
  fs::path Results = Kit.path() / "results";
  setTimes(Results, "2000");
  setTimes(Results / "plan-1/ported", "1000");
  EXPECT_THAT(Patch(),
              AllOf(HasSubstr("const smfit::Divided<int[4096], "),
                    HasSubstr("the end of 'a' to global memory): 1.000 ms")));
  setTimes(Results / "plan-1/ported", "3000");
  EXPECT_THAT(Patch(), HasSubstr("= smfit_spill.array<int[4096]>(0);"));

  // As a release leaves them whose only plan moves the whole array.
  fs::remove_all(Results / "plan-1");
  fs::rename(Results / "plan-2", Results / "plan-1");
  EXPECT_THAT(Patch(), HasSubstr("= smfit_spill.array<int[4096]>(0);"));
}

// The reference of today's kit is the port of the first edition.
TEST(Results, OfAnEarlierEditionGiveItsPatch) {
  TestProject Project(Squares);
  TemporaryFolder Kits;
  fs::path New = Kits.path() / "new", Old = Kits.path() / "old";
  auto Port = [&](std::vector<std::string> Words) {
    Words.insert(Words.begin(), {"port", ".", "--target", "sm_13", "--rewrite",
                                 "launch,spill"});
    return smfit(Project, Words);
  };
  ASSERT_THAT(Port({"--run", "./app", "--kit", New}).Output,
              HasSubstr("the end of 'a'"));
  ASSERT_EQ(smfit(Project, {"validate", ".", New / "reference", "--target",
                            "sm_13", "--run", "./app", "--kit", Old})
                .Status,
            0);
  smfit(Project, {"emulate", "--", "sh", Old / "run.sh"},
        {{"SMFIT_GPU", "20"}});
  ProcessResult Result = Port({"--results", Old});
  EXPECT_EQ(Result.Status, 0) << Result.Errors;
  EXPECT_THAT(Result.Output, HasSubstr("= smfit_spill.array<int[4096]>(0);"));
}

TEST(Tune, NeedsSomethingToTime) {
  TestProject Project(fixture("heat"));
  for (const std::vector<std::string> &Words :
       {std::vector<std::string>(), {"--run", "./heat", "--on", "cpu"}}) {
    ProcessResult Result = tune(Project, Words);
    EXPECT_EQ(Result.Status, 2);
    EXPECT_THAT(Result.Errors, HasSubstr("--tune times kernels on a GPU"));
  }
}

} // namespace
} // namespace smfit
