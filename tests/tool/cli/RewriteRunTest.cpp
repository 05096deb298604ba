// Each fixture holds one rewrite's kernels in several styles, and what the
// original prints.

#include "Smfit.h"

namespace smfit {
namespace {

void expectSameOutput(const std::string &Name, const std::string &Rewrite,
                      const std::string &Target = "sm_13") {
  TestProject Project(fixture(Name));
  ProcessResult Port = smfit(Project, {"port", ".", "--target", Target,
                                       "--rewrite", Rewrite, "--apply"});
  ASSERT_EQ(Port.Status, 0) << Port.Output << Port.Errors;
  ProcessResult Run =
      smfit(Project, {"emulate", "--target", Target, "--sanitize", "--", "sh",
                      "-c", "make -s && ./" + Name});
  EXPECT_EQ(Run.Status, 0) << Run.Errors;
  EXPECT_EQ(Run.Output, Project.read("expected.txt"));
}

TEST(RewriteRun, Dynamic) { expectSameOutput("capacities", "dynamic"); }

TEST(RewriteRun, StripMine) { expectSameOutput("tables", "strip-mine"); }

TEST(RewriteRun, Launch) { expectSameOutput("launches", "launch,spill"); }

TEST(RewriteRun, Split) { expectSameOutput("phases", "split"); }

TEST(RewriteRun, PolyfillForAnOldGpu) {
  expectSameOutput("warps", "polyfill,spill,launch");
}

// On the CPU, an atomicCAS seldom has to retry, so the kernel joins at once.
TEST(RewriteRun, JoinedLanesAddInTheirOrder) {
  TestProject Project(TestFiles{{"main.cu", R"(#include <stdio.h>
template <class T, class Bits> __global__ void k(T *sum, T *seen, int apart) {
  const int t = threadIdx.x;
  union { T value; Bits bits; } term;
  term.value = (T)1 / (t + 3);
  if (t % 3 == 0) return;
#ifdef JOINS
  bool joined = smfit::joinedAdd((Bits *)sum + (apart && t == 20), term.bits);
  seen[t] = joined ? term.value : -1;
#else
  seen[t] = atomicAdd(sum, term.value);
#endif
}
template <class T, class Bits> void run(int apart) {
  T all[34] = {1000, 0}, *p, sum = 1000;
  cudaMalloc(&p, sizeof all);
  cudaMemcpy(p, all, sizeof all, cudaMemcpyHostToDevice);
  k<T, Bits><<<1, 32>>>(p, p + 2, apart);
  cudaMemcpy(all, p, sizeof all, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int t = 0; t < 32; t++)
    if (t % 3) {
      wrong += all[2 + t] != (apart ? -1 : sum);
      sum += apart ? 0 : (T)1 / (t + 3);
    }
  printf("%d ", wrong + (all[0] != sum));
}
int main() {
  for (int apart = 0; apart < 2; apart++) {
    run<float, unsigned>(apart);
    run<double, unsigned long long>(apart);
  }
})"}});
  ASSERT_EQ(smfit(Project, {"port", "main.cu", "--target", "sm_13", "--apply"})
                .Status,
            0);
  ProcessResult Run =
      smfit(Project, {"emulate", "--target", "sm_13", "--sanitize", "--", "sh",
                      "-c", "nvcc -arch=sm_13 -DJOINS main.cu && ./a.out"});
  EXPECT_EQ(Run.Status, 0) << Run.Errors;
  EXPECT_EQ(Run.Output, "0 0 0 0 ");
}

TEST(RewriteRun, UsesOfAnArraysStartServeOtherBuilds) {
  TestProject Project(TestFiles{{"main.cu", R"(#include <stdio.h>
#ifndef ROW
#define ROW (1 + 2)
#endif
#ifndef BLOCK
#define BLOCK 128
#endif
__global__ void k(int *p) {
  __shared__ int a[16][256];
  const int t = threadIdx.x;
  for (int i = t; i < 4096; i += blockDim.x) a[i / 256][i % 256] = i;
  __syncthreads();
  if (t == BLOCK - 1) *p = a[ROW + 1][200] + a[14 - ROW][200] + a[15][t];
}
int main() {
  int *p, seen = 0;
  cudaMalloc(&p, sizeof seen);
  k<<<1, BLOCK>>>(p);
  cudaMemcpy(&seen, p, sizeof seen, cudaMemcpyDeviceToHost);
  printf("%d", seen);
})"}});
  auto Printed = [&](const std::string &Flags, const std::string &Target) {
    ProcessResult Run =
        smfit(Project,
              {"emulate", "--target", Target, "--sanitize", "--", "sh", "-c",
               "nvcc -arch=" + Target + " " + Flags + " main.cu && ./a.out"});
    EXPECT_EQ(Run.Status, 0) << Flags << Run.Errors;
    return Run.Output;
  };
  std::map<std::string, std::string> Original;
  for (const char *Flags : {"", "-DROW=1+2", "-DROW=14", "-DBLOCK=256"})
    Original[Flags] = Printed(Flags, "sm_35");
  smfit(Project, {"port", "main.cu", "--target", "sm_13", "--rewrite", "spill",
                  "--apply"});
  ASSERT_THAT(Project.read("main.cu"),
              testing::HasSubstr("a.start[14 - ROW][200] + a.start[15][t]"));
  for (const auto &[Flags, Expected] : Original)
    for (const char *Target : {"sm_13", "sm_35"})
      EXPECT_EQ(Printed(Flags, Target), Expected) << Flags << Target;
}

TEST(RewriteRun, PolyfillForANewToolkit) {
  expectSameOutput("legacy", "polyfill", "sm_90");
}

TEST(RewriteRun, AProgramThatIsLinkedAsCGetsTheCxxLibrary) {
  TestProject Project(TestFiles{
      {"Makefile",
       "LINK = gcc\napp: k.o\n\t$(LINK) k.o -o app \\\n\t-lcudart -lm\n"
       "k.o: k.cu\n\tnvcc -arch=sm_90 -c k.cu\n"},
      {"k.cu", "__global__ void k() {}\n"
               "int main() { return cudaThreadSynchronize(); }\n"}});
  ProcessResult Port = smfit(Project, {"port", ".", "--target", "sm_90",
                                       "--apply", "--format", "json"});
  EXPECT_EQ(jsonAt(Port, "rewrites/0/kernel"), "null");
  EXPECT_THAT(Project.read("Makefile"),
              testing::HasSubstr("-lcudart -lstdc++ -lm"));
}

TEST(RewriteRun, AMakefileOutsideTheProjectIsNotGivenTheCxxLibrary) {
  TestProject Project(
      TestFiles{{"link.mk", "app: k.o\n\tgcc k.o -o app -lcudart\n"},
                {"code/Makefile",
                 "include ../link.mk\nk.o: k.cu\n\tnvcc -arch=sm_90 -c k.cu\n"},
                {"code/k.cu", "__global__ void k() {}\nint main() { return "
                              "cudaThreadSynchronize(); }\n"}});
  smfit(Project, {"port", "code", "--target", "sm_90", "--apply"});
  EXPECT_THAT(Project.read("code/k.cu"),
              testing::HasSubstr("cudaDeviceSynchronize"));
  EXPECT_EQ(Project.read("link.mk"), "app: k.o\n\tgcc k.o -o app -lcudart\n");
}

TEST(RewriteRun, CheckLaunchEndsTheSilenceWhenAskedTo) {
  TestProject Project(TestFiles{
      {"main.cu", "__global__ void k() {}\nint main(int n, char **) {\n"
                  "  if (n) k<<<1, 600 * n>>>();\n}\n"}});
  std::vector<std::string> Port = {"port", "main.cu", "--target", "sm_13"};
  EXPECT_THAT(smfit(Project, Port).Output,
              testing::Not(testing::HasSubstr("SMFIT_CHECK_LAUNCH")));
  Port.insert(Port.end(), {"--rewrite", "check-launch", "--apply"});
  smfit(Project, Port);
  ProcessResult Run =
      smfit(Project, {"emulate", "--target", "sm_13", "--", "sh", "-c",
                      "nvcc -arch=sm_13 main.cu && ./a.out"});
  EXPECT_EQ(Run.Status, 1);
  EXPECT_THAT(Run.Errors, testing::HasSubstr("at or before this launch"));
}

TEST(RewriteRun, WhatCannotBeKeptNeedsTheUsersSay) {
  TestProject Project(TestFiles{
      {"main.cu", "#include <stdio.h>\n__global__ void k(double *p) { "
                  "printf(\"%g\", *p *= 2); }\n"}});
  auto Port = [&](const char *Target, const char *More) {
    return smfit(Project, {"port", "main.cu", "--target", Target, More,
                           "--format", "json"});
  };
  EXPECT_EQ(Port("sm_13", "--only").Status, 1);
  ProcessResult Dropped = Port("sm_13", "--drop-printf");
  EXPECT_EQ(Dropped.Status, 0);
  EXPECT_EQ(jsonAt(Dropped, "rewrites/0/evidence"), "unverified");
  EXPECT_EQ(Port("sm_12", "--drop-printf").Status, 1) << "it has no doubles";
}

} // namespace
} // namespace smfit
