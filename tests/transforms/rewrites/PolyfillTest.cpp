// The rewrites of a whole project: polyfill and check-launch.

#include "transforms/rewrites/Polyfill.h"
#include "Analysed.h"
#include "transforms/rewrites/Rewrites.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A finding at each use and each unchecked launch; the rewrites pick those
/// that the target lacks.
std::vector<Finding> findingsEverywhere(const Analysis &Project) {
  std::vector<Finding> Found;
  const Program &View = Project.programs()[0];
  for (const Kernel &Entry : View.Kernels) {
    for (const FeatureUse &Use : Entry.Needs.Features)
      Found.push_back({.Kind = Rule::MissingFeature, .Where = Use.Where});
    for (const Launch &Site : Entry.Launches)
      if (!Site.IsChecked)
        Found.push_back({.Kind = Rule::UncheckedLaunch, .Where = Site.Where});
  }
  for (size_t Index = 0; Index < Project.commands().size(); ++Index)
    for (const FeatureUse &Use :
         Project.unit(Index, View.Target->Number).ApiUses)
      Found.push_back({.Kind = Rule::RemovedApi, .Where = Use.Where});
  return Found;
}

struct Filled {
  TestFiles Files;
  /// "12: the reason".
  std::vector<std::string> Refusals, Notes;
  Program After;

  const std::string &text() const { return Files.at("main.cu"); }
};

/// The test fails if the result does not parse, or would be changed again.
Filled filledFiles(ProjectRewrite Propose, const TestFiles &Files,
                   const TestBuild &Build = {}) {
  TestProject Folder(Files);
  Analysis Project = analyse(Folder, Build);
  Filled Result{.Files = Files};
  ProjectChange Made;
  try {
    Made = Propose(Project, findingsEverywhere(Project));
  } catch (const Refusal &Why) {
    Made.Refusals = {{"", Why}};
  }
  for (const auto &[Name, Why] : Made.Refusals)
    Result.Refusals.push_back(std::to_string(Why.Where.Line) + ": " +
                              Why.Reason);
  for (const Note &Each : Made.Change.Notes)
    Result.Notes.push_back(std::to_string(Each.Where.Line) + ": " +
                           Each.Message);
  if (Made.Change.Edits.empty())
    return Result;

  Analysis Changed = withEdits(Project, Made.Change);
  for (const auto &[Path, Text] : Changed.sources().Overlay)
    Result.Files[fs::path(Path).lexically_relative(Folder.root())] = Text;
  Result.After = Changed.programs()[0];
  for (const Skipped &Each : Result.After.Skips)
    ADD_FAILURE() << Each.Reason << "\n" << Result.text();
  for (const Note &Each : Result.After.Notes)
    ADD_FAILURE() << Each.Message << "\n" << Result.text();
  EXPECT_THAT(Propose(Changed, findingsEverywhere(Changed)).Change.Edits,
              IsEmpty())
      << Result.text();
  return Result;
}

Filled filled(ProjectRewrite Propose, const std::string &Source,
              const TestBuild &Build = {}) {
  return filledFiles(Propose, {{"main.cu", Source}}, Build);
}

TestBuild onCuda13() { return {.Target = 90, .Toolkit = "13.0"}; }

TEST(Polyfill, RenamesWhatTheTargetLacks) {
  Filled Port = filled(replaceIntrinsics, R"(#include <stdio.h>
#define SUM(v) __shfl_down_sync(~0u, v, 1)
__global__ void k(float *p, int *n) {
  atomicAdd(p, SUM(p[1]));
  atomicAdd(n, __any(p[2] > 0));
#if __CUDA_ARCH__ >= 350
  p[3] = __ldg(p);
#endif
#ifdef OTHER
  p[4] = __ballot(1);
#endif
})");
  EXPECT_EQ(Port.text(), R"(#include <stdio.h>
#include "smfit_polyfill.h"
#define SUM(v) smfit_shfl_down_sync(~0u, v, 1)
__global__ void k(float *p, int *n) {
  smfit_atomicAdd(p, SUM(p[1]));
  atomicAdd(n, __any(p[2] > 0));
#if __CUDA_ARCH__ >= 350
  p[3] = __ldg(p);
#endif
#ifdef OTHER
  p[4] = smfit_ballot(1);
#endif
})");
  EXPECT_THAT(Port.Files.at("smfit_polyfill.h"),
              AllOf(HasSubstr("smfit_ballot("), Not(HasSubstr("smfit_ldg")),
                    Not(HasSubstr("__syncthreads")),
                    Not(HasSubstr("// part"))));
  EXPECT_EQ(arrayBytes(Port.After.Kernels.at(0).Arrays.at(0)), 512 * 4);
}

TEST(Polyfill, KeepsTheNativeInstruction) {
  const std::string Source = "__global__ void k(int *p) {\r\n"
                             "  *p = __shfl_sync(~0u, *p, 0);\r\n}\r\n";
  Filled Port = filled(replaceIntrinsics, Source);
  EXPECT_THAT(Port.text(), HasSubstr("\"smfit_polyfill.h\"\r\n"));
  for (auto [Toolkit, Native] :
       {std::pair("8.0", "__shfl"), std::pair("11.8", "__shfl_sync")}) {
    Kernel Entry = programOf(Port.Files, {35, Toolkit}).Kernels.at(0);
    EXPECT_THAT(Entry.Arrays, IsEmpty());
    EXPECT_EQ(Entry.Needs.Features.at(0).Spelling, Native);
  }
  EXPECT_EQ(filled(replaceIntrinsics, Source, {35}).text(), Source);
}

TEST(Polyfill, SizesScratchByTheBlockOnlyWhereRoomIsShort) {
  Filled Port = filled(replaceIntrinsics, R"(__global__ void k(int *p) {
  __shared__ int a[3900];
  a[p[0]] = 1;
  p[1] = __shfl(a[p[2]], 0);
}
void run(int *p) { k<<<1, 70>>>(p); })");
  EXPECT_TRUE(sharedFits(Port.After.Kernels.at(0), *Port.After.Target));
  EXPECT_THAT(Port.Notes, Contains(HasSubstr("blocks of up to 96 threads")));
}

TEST(Polyfill, AddsWhateverOperatorsAndClocksTheProjectHas) {
  for (const char *Own :
       {"struct V { __device__ V(float); };\n"
        "template <class S> __device__ V operator*(S, const V &);",
        "struct D {};\n"
        "template <class A, class B> __device__ D operator-(const A &, "
        "const B &);",
        "namespace sim { double clock; } using namespace sim;",
        "double wallTime();\n#define clock() wallTime()"}) {
    Filled Port = filledFiles(replaceIntrinsics, {{"main.cu", R"(
#include "own.h"
__global__ void k(float *p, double *q) { atomicAdd(p, 1); atomicAdd(q, 1); })"},
                                                  {"own.h", Own}});
    EXPECT_THAT(Port.text(), HasSubstr("smfit_atomicAdd(p")) << Own;
    EXPECT_THAT(Port.After.Kernels, testing::SizeIs(1)) << Own;
  }
}

TEST(Polyfill, LeavesTheProjectsOwnOverloadsInCharge) {
  const std::string Own = R"(#if __CUDA_ARCH__ < 600
__device__ double atomicAdd(double *p, double x) { return *p += x; }
#endif
)";
  EXPECT_THAT(filled(replaceIntrinsics,
                     Own + "__global__ void k(float *f, double *d) { "
                           "atomicAdd(f, 1); atomicAdd(d, 1); }")
                  .text(),
              AllOf(HasSubstr("double atomicAdd("),
                    HasSubstr("smfit_atomicAdd(f, 1); atomicAdd(d, 1);")));

  Filled Both = filled(replaceIntrinsics, Own + R"(
template <class T> __global__ void k(T *p) { atomicAdd(p, 1); }
void run(float *f, double *d) { k<<<1, 1>>>(f); k<<<1, 1>>>(d); })");
  EXPECT_THAT(Both.text(), HasSubstr("double smfit_atomicAdd(double *p"));
  for (const FeatureUse &Use :
       kernelNamed(Both.After, "k<double>").Needs.Features)
    EXPECT_EQ(Use.Feature, "double") << "it still calls the project's own";

  EXPECT_THAT(filled(replaceIntrinsics, R"(
__device__ double __shfl(double v, int l) { return __shfl((float)v, l); }
__global__ void k(double *p) { *p = __shfl(*p, 0); })",
                     onCuda13())
                  .text(),
              Not(HasSubstr("__shfl")))
      << "CUDA 13 declares that overload itself";
}

TEST(Polyfill, AddsToItsHeaderUnlessThatWasEdited) {
  TestFiles Files = filled(replaceIntrinsics,
                           "__global__ void k(float *p) { *p = __ldg(p + 1); }")
                        .Files;
  Files["more.cu"] = "__global__ void m(float *p) { atomicAdd(p, 1); }";
  EXPECT_THAT(filledFiles(replaceIntrinsics, Files).Files["smfit_polyfill.h"],
              AllOf(HasSubstr("smfit_ldg"), HasSubstr("smfit_atomicAdd")));
  Files["smfit_polyfill.h"] += "// mine\n";
  EXPECT_THAT(filledFiles(replaceIntrinsics, Files).Refusals,
              ElementsAre(HasSubstr("not as this version wrote it")));
}

TEST(Polyfill, NamesWhatCannotBeKept) {
  EXPECT_THAT(filled(replaceIntrinsics, R"(#include <stdio.h>
#include <cuda_fp16.h>
#define PASTED(kind) __shfl_##kind(1, 1)
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void k(int *p, double *d, __half *h) {
  __shared__ float s[1];
  p[0] = fib(p[1]) + *(int *)malloc(4);
  printf("x");
  atomicAdd(s, 1);
  atomicAdd(d, 1);
  p[2] = PASTED(up);
  *h = __shfl_sync(~0u, *h, 0);
})",
                     {11})
                  .Refusals,
              testing::IsSupersetOf(
                  {HasSubstr("4: there is no replacement, and it needs sm_20"),
                   HasSubstr("7: there is no replacement, and it needs sm_20"),
                   HasSubstr("8: it needs sm_20 or later; --drop-printf"),
                   HasSubstr("9: even a replacement needs sm_12"),
                   HasSubstr("10: even a replacement needs sm_13"),
                   HasSubstr("11: it needs sm_30 or later, and is written in"),
                   HasSubstr("12: only numbers can be shuffled")}));
  EXPECT_THAT(
      filled(replaceIntrinsics, R"(__global__ void k(double *p) {
  __shared__ double s;
  atomicAdd(&s, 1);
  atomicExch((unsigned long long *)p, s);
})")
          .Refusals,
      ElementsAre(HasSubstr("3: in shared memory a double needs a lock")));
}

TEST(Polyfill, RefusesToShuffleAnObjectThatStandsForANumber) {
  EXPECT_THAT(filled(replaceIntrinsics, R"(
struct Cell { int *at; __device__ operator int() const { return *at; } };
__global__ void k(Cell c) { *c.at = __shfl(c, 0); })")
                  .Refusals,
              ElementsAre(HasSubstr("3: only numbers can be shuffled")));
}

TEST(Polyfill, RefusesLanesThatMeetAcrossBranches) {
  auto Refusals = [](const std::string &Test, Arch Built,
                     const std::string &Block = "dim3(32, 4)") {
    return filled(
               replaceIntrinsics,
               R"(__device__ int get(int v) { return __shfl_sync(~0u, v, 0); }
__global__ void k(int *p) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x, lane = t % 32;
  if ()" + Test + R"() p[t] = get(1);
  p[t] = get(2);
}
void run(int *p) { k<<<1, )" +
                   Block + ">>>(p); }",
               {.Flags = {.Embedded = {{Built}}}})
        .Refusals;
  };
  for (const char *Test : {"lane < 16", "p[t] > 0", "threadIdx.x + 1 < 32"})
    EXPECT_THAT(Refusals(Test, 70),
                ElementsAre(HasSubstr("4: lanes of a warp may wait")));
  for (const char *Test : {"t / 32 == 1", "threadIdx.x < 64", "p[0] > 0"})
    EXPECT_THAT(Refusals(Test, 70), IsEmpty()) << Test;
  EXPECT_THAT(Refusals("p[t] > 0", 35), IsEmpty());
  EXPECT_THAT(Refusals("threadIdx.y", 70), IsEmpty());
  EXPECT_THAT(Refusals("threadIdx.y", 70, "dim3(16, 4)"), Not(IsEmpty()));
}

TEST(Polyfill, DropsPrintfOnlyFromDeviceCode) {
  Filled Port = filled(dropDevicePrintf, R"(#include <stdio.h>
__global__ void k(int *p) { if (*p) printf("%d", ++*p); }
int main() { printf("host"); })");
  EXPECT_THAT(Port.text(), AllOf(HasSubstr("SMFIT_PRINTF(\"%d\", ++*p)"),
                                 HasSubstr(" printf(\"host\")")));
  EXPECT_THAT(Port.After.Kernels.at(0).Needs.Features, IsEmpty());
  EXPECT_THAT(filled(dropDevicePrintf, "#include <stdio.h>\n__global__ void "
                                       "k(int *p) { *p = printf(\"\"); }")
                  .Refusals,
              ElementsAre("2: its result is used"));
}

TEST(Polyfill, ReplacesRemovedHostCode) {
  Filled Port = filledFiles(replaceRuntimeCalls,
                            {{"main.cu", R"(#include <cutil.h> // checks
__constant__ int c;
struct Mine { int clockRate; } mine;
int f(cudaDeviceProp *p, int c) {
  CUDA_SAFE_CALL(cudaThreadSynchronize())
  cudaMemcpyToSymbol("c", &c, 4);
#if CUDART_VERSION < 4000
  cudaThreadExit();
#endif
  return p[1].clockRate + p->deviceOverlap + mine.clockRate;
})"},
                             {"other.c", "void g() { cudaThreadExit(); }"}},
                            onCuda13());
  EXPECT_EQ(Port.text(), R"(#include "smfit_runtime.h" // checks
__constant__ int c;
struct Mine { int clockRate; } mine;
int f(cudaDeviceProp *p, int c) {
  CUDA_SAFE_CALL(cudaDeviceSynchronize());
  cudaMemcpyToSymbol(::c, &c, 4);
#if CUDART_VERSION < 4000
  cudaThreadExit();
#endif
  return SMFIT_PROPERTY(p[1], clockRate, cudaDevAttrClockRate) + SMFIT_PROPERTY(*p, deviceOverlap, cudaDevAttrGpuOverlap) + mine.clockRate;
})");
  EXPECT_EQ(Port.Files.at("other.c"), "void g() { cudaDeviceReset(); }");
}

TEST(Polyfill, FindsEveryStringForASymbol) {
  Filled Port = filled(replaceRuntimeCalls, R"(__constant__ char c[4];
void f(char *h, const char *name) {
  cudaMemcpyToSymbolAsync("c", h, 4, 0, cudaMemcpyHostToDevice, 0);
  cudaMemcpyToSymbol(c, h, 4);
  cudaMemcpyToSymbol(name, h, 4);
#ifdef MHD
  cudaMemcpyFromSymbol(h, "c", 4);
#endif
})",
                       onCuda13());
  EXPECT_THAT(Port.text(), HasSubstr("Async(c, h"));
  EXPECT_THAT(Port.Refusals,
              ElementsAre(HasSubstr("5: its symbol may be a name"),
                          HasSubstr("7: no CUDA compiler reads")));
}

TEST(Polyfill, LocksADoubleThatAnObjectMayHoldInSharedMemory) {
  auto HeaderFor = [](const std::string &Pointer) {
    return filled(replaceIntrinsics, R"(
struct Bins { double *at; __device__ void add(double x) { atomicAdd(at, x); } };
__global__ void k(double *g) {
  __shared__ double s[32];
  Bins bins = {)" + Pointer + "}; bins.add(s[0]); }")
        .Files.at("smfit_polyfill.h");
  };
  EXPECT_THAT(HeaderFor("s"), HasSubstr("lockedHalf"));
  EXPECT_THAT(HeaderFor("g"), Not(HasSubstr("lockedHalf")));
}

TEST(Polyfill, ServesAnOldToolkit) {
  EXPECT_THAT(filled(replaceRuntimeCalls,
                     "void f() { cudaDeviceSynchronize(); }", {13, "3.2"})
                  .Files.at("smfit_runtime.h"),
              HasSubstr("#define cudaDeviceSynchronize cudaThreadSynchronize"));
}

TEST(Polyfill, RefusesHostCodeWithoutASuccessor) {
  EXPECT_THAT(filled(replaceRuntimeCalls, R"(#include <cutil.h>
int f(cudaDeviceProp p, unsigned t) {
  cutStartTimer(t);
  p.computeMode = 0;
  cudaMemcpyToSymbol("absent", &t, 4);
  cudaConfigureCall(1, 1);
  return p.cooperativeMultiDeviceLaunch + cudaThreadExit();
}
cudaError_t cudaThreadExit() { return cudaDeviceReset(); })",
                     onCuda13())
                  .Refusals,
              testing::UnorderedElementsAre(
                  "3: 'cutStartTimer' has no direct successor",
                  "4: it is changed here, or its address taken",
                  "5: this file declares no device variable 'absent'",
                  "6: it has no direct successor",
                  "7: it has no direct successor",
                  "9: the project has its own"));
  EXPECT_THAT(filled(replaceRuntimeCalls, "#include <cutil_math.h>", onCuda13())
                  .Refusals,
              ElementsAre("1: 'cutil_math.h' holds more than error checks"));
}

TEST(Polyfill, MakesTextureObjects) {
  Filled Port = filled(replaceTextureReferences, R"(#ifdef FLAT
texture<float> t;
#else
static texture<float, 2> t;
#endif
typedef texture<int> Ints;
Ints u;
__device__ int get(const Ints &of) { return tex1Dfetch(of, 0); }
__global__ void k(float *p) { *p = tex2D(t, 0, 0) + get(u); }
void set(Ints *of, cudaTextureDesc d, cudaArray *a) {
  t.filterMode = d.filterMode;
  of->addressMode[0] = cudaAddressModeWrap;
  cudaBindTextureToArray(t, a);
  cudaFreeArray(a);
})",
                       onCuda13());
  EXPECT_EQ(Port.text(), R"(#include "smfit_texture.h"

#ifdef FLAT
SMFIT_TEXTURE<float> t;
#else
SMFIT_TEXTURE<float, 2> t;
#endif
typedef SMFIT_TEXTURE_TYPE_OF<int> Ints;
SMFIT_TEXTURE_STORAGE Ints u;
__device__ int get(const Ints &of) { return tex1Dfetch(of, 0); }
__global__ void k(float *p) { *p = tex2D(t, 0, 0) + get(u); }
void set(Ints *of, cudaTextureDesc d, cudaArray *a) {
  SMFIT_SAMPLING(t).filterMode = d.filterMode;
  SMFIT_SAMPLING((*of)).addressMode[0] = cudaAddressModeWrap;
  cudaBindTextureToArray(t, a);
  smfit_cudaFreeArray(a);
})");
  Program Old = programOf(Port.Files, {13, "4.2"});
  EXPECT_THAT(Old.Notes, IsEmpty());
  EXPECT_THAT(Old.Kernels.at(0).Needs.Features, IsEmpty());
}

TEST(Polyfill, TakesTexturesUnderATestOfTheVersionIfTheyAreCompiled) {
  EXPECT_THAT(filled(replaceTextureReferences, R"(#if CUDART_VERSION >= 4000
texture<int, cudaTextureType1D> t;
#else
texture<int, 1> t;
#endif)",
                     onCuda13())
                  .text(),
              AllOf(HasSubstr("\nSMFIT_TEXTURE<int, cudaTextureType1D> t;"),
                    HasSubstr("\ntexture<int, 1> t;")));
}

TEST(Polyfill, RefusesTexturesThatAnObjectCannotServe) {
  for (const auto &[Source, Reason] :
       std::vector<std::pair<std::string, std::string>>{
           {"extern texture<int> e;", "not a plain variable"},
           {"texture<int> c(1);", "settings from its constructor"},
           {"__global__ void k(texture<float> a) {}", "a kernel takes"},
           {"const textureReference *r = &t;", "no direct successor"},
           {"void f() { int *p = &t.normalized; }", "address of 'normalized'"},
           {"texture<float> &g(); void f() { g().sRGB = 1; }", "named plainly"},
           {"namespace n { template <int> struct texture; }", "of its own"}})
    EXPECT_THAT(filled(replaceTextureReferences, "texture<float> t;\n" + Source,
                       onCuda13())
                    .Refusals,
                ElementsAre(AllOf(HasSubstr("2: "), HasSubstr(Reason))));
}

TEST(CheckLaunch, FollowsEveryKindOfLaunch) {
  Filled Port =
      filled(checkLaunches, R"(#define RUN(K) do { K<<<1, 1>>>(); } while (0)
#define SHAPED(K) K<<<1, 1>>>
template <int N> __global__ void k() {}
void plain() {
  k<1><<<1, 1>>>(); // first
  k<2> << <1, 1>> >();
}
void branches(int n) {
  if (n) k<1><<<1, 1>>>(); else while (n--) k<2><<<1, 1>>>();
}
void values(int n) { n ? k<1><<<1, 1>>>() : (void)0; return k<2><<<1, 1>>>(); }
void macros() { RUN(k<1>); RUN(k<2>); for (;;) SHAPED(k<1>)(); }
void checked() {
  k<1><<<1, 1>>>();
  cudaGetLastError();
#ifdef MORE
  k<2><<<1, 1>>>();
#endif
})");
  EXPECT_EQ(Port.text(), R"(#include "smfit_check.h"

#define RUN(K) do { (K<<<1, 1>>>(), SMFIT_CHECK_LAUNCH()); } while (0)
#define SHAPED(K) K<<<1, 1>>>
template <int N> __global__ void k() {}
void plain() {
  k<1><<<1, 1>>>(); // first
  SMFIT_CHECK_LAUNCH();
  k<2> << <1, 1>> >();
  SMFIT_CHECK_LAUNCH();
}
void branches(int n) {
  if (n) { k<1><<<1, 1>>>(); SMFIT_CHECK_LAUNCH(); } else while (n--) { k<2><<<1, 1>>>(); SMFIT_CHECK_LAUNCH(); }
}
void values(int n) { n ? (k<1><<<1, 1>>>(), SMFIT_CHECK_LAUNCH()) : (void)0; return (k<2><<<1, 1>>>(), SMFIT_CHECK_LAUNCH()); }
void macros() { RUN(k<1>); RUN(k<2>); for (;;) { SHAPED(k<1>)(); SMFIT_CHECK_LAUNCH(); } }
void checked() {
  k<1><<<1, 1>>>();
  cudaGetLastError();
#ifdef MORE
  k<2><<<1, 1>>>();
#endif
})");
  EXPECT_THAT(Port.Notes,
              Contains("17: the build leaves this launch out, so it stays"));
}

TEST(CheckLaunch, RefusesALaunchThatStartsInABranchOfAnIf) {
  EXPECT_THAT(filled(checkLaunches, R"(__global__ void k(int) {}
void f() {
#ifdef WIDE
  k<<<1, 64>>>
#else
  k<<<1, 32>>>
#endif
  (1);
})")
                  .Refusals,
              ElementsAre("6: an #if runs through it"));
}

TEST(CheckLaunch, RefusesWhatItCannotFollow) {
  EXPECT_THAT(filled(checkLaunches, R"(__global__ void k() {}
#define TWO(K) f(); K<<<1, 1>>>
__global__ void parent() { k<<<1, 1>>>(); }
void f() { TWO(k)(); })",
                     {35})
                  .Refusals,
              ElementsAre("3: device code launches it",
                          "4: part of it is written inside a macro"));
}

} // namespace
} // namespace smfit
