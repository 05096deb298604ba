#include "transforms/rewrites/Launch.h"
#include "Ported.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// \p Above is line 1, and \p Body line 3.
std::string launched(const std::string &Body, const std::string &Above = "",
                     const std::string &Sizes = "dim3(2, 2, 2), 1024") {
  return Above + "\n__global__ void k(int *g, int n) {\n  " + Body +
         "\n}\nint main(int c, char **) { k<<<" + Sizes + ">>>(0, c); }\n";
}

/// With an array `s` and the index `t`.
std::string inBlock(const std::string &Body, const std::string &Above = "") {
  return launched("__shared__ int s[1024]; const int t = threadIdx.x; " + Body,
                  Above);
}

std::string halvedText(const std::string &Body, const std::string &Above = "") {
  Ported Result = ported(proposeHalvedBlock, inBlock(Body, Above));
  EXPECT_EQ(Result.Change.Doubt, "");
  return Result.text();
}

struct RefusedCase {
  const char *Above, *Body, *Reason;
};

TEST(LaunchFold, GivesCalleesTheIndicesAndOtherCallersTheirOwn) {
  Ported Result =
      ported(proposeFoldedGrid,
             launched("g[cell()] = plane(gridDim.x);",
                      "__device__ int plane(int); "
                      "__device__ int cell(int w = 8) { return plane(w) + 1; } "
                      "__device__ int plane(int w) { return blockIdx.z * w; } "
                      "__global__ void other(int *g) { g[cell()] = 0; }"));
  EXPECT_THAT(
      Result.text(),
      AllOf(HasSubstr("int plane(int, const uint3 blockIdx = ::blockIdx);"),
            HasSubstr("int plane(int w, const uint3 blockIdx) {"),
            HasSubstr("return plane(w, blockIdx) + 1;"),
            HasSubstr("g[cell(8, blockIdx)] = plane(gridDim.x, blockIdx);"),
            HasSubstr("g[cell()] = 0;"),
            HasSubstr("k_folded(dim3(2, 2, 2), 1024, 0, 0, 0, c)")));
  EXPECT_EQ(Result.Change.Doubt, "");
}

TEST(LaunchFold, SpellsOutADefaultThatIsAnIndex) {
  EXPECT_THAT(
      ported(proposeFoldedGrid,
             launched("g[row()] = at();",
                      "__device__ int row(int z = blockIdx.z) { return z; } "
                      "__device__ int at(const uint3 blockIdx = ::blockIdx) "
                      "{ return blockIdx.y; }"))
          .text(),
      HasSubstr("g[row(blockIdx.z)] = at(blockIdx);"));
}

TEST(LaunchFold, ServesCodeThatThisBuildLeavesOut) {
  const char *Plane = "__device__ int plane() { return blockIdx.z; }";
  EXPECT_THAT(ported(proposeFoldedGrid,
                     launched("if (sizeof(int) == 1) g[0] = plane();\n"
                              "#ifdef X\ng[1] = gridDim.z;\n#endif",
                              Plane))
                  .text(),
              AllOf(HasSubstr("plane(blockIdx)"),
                    HasSubstr("const dim3 gridDim = smfit_fold")));
  EXPECT_THAT(ported(proposeFoldedGrid,
                     launched("\n#ifdef X\ng[0] = plane();\n#endif", Plane))
                  .Change.Doubt,
              HasSubstr("'plane' that was not analysed"));
  EXPECT_THAT(
      ported(proposeFoldedGrid,
             launched("g[0] = plane();", std::string("#ifdef X\n") + Plane +
                                             "\n#else\n__device__ int plane() "
                                             "{ return 0; }\n#endif"))
          .Change.Doubt,
      HasSubstr("'plane' that was not analysed"));
}

TEST(LaunchFold, RefusesAReadThatItCannotReach) {
  for (const auto &[Above, Body, Reason] : std::vector<RefusedCase>{
           {"", "g[::blockIdx.z] = 0;",
            "3: 'blockIdx' is named with its scope"},
           {"", R"(asm("mov.u32 %0, %%ctaid.z;" : "=r"(n));)",
            "3: this assembly code reads %ctaid"},
           {"__device__ int far();", "if (0) g[0] = far();",
            "3: 'far', whose code is not at hand"},
           {"__device__ int (*f)();", "g[0] = f();",
            "3: this call's target is chosen at run time"},
           {"struct V { __device__ int operator[](int) { return blockIdx.z; } "
            "};",
            "g[0] = V()[1];", "cannot take another parameter"},
           {"__host__ __device__ int z() { return blockIdx.z; }", "g[0] = z();",
            "1: 'z' reads 'blockIdx', and host code may call it too"},
           {"#define DEF(f) __device__ int f() { return blockIdx.z; }\nDEF(z)",
            "g[0] = z();", "is declared by a macro"},
           {"__device__ int z() { return gridDim.z; } struct V { int gridDim; "
            "__device__ int f() { return z() + gridDim; } };",
            "V v = {1}; g[0] = v.f();", "1: the name 'gridDim' has another"},
           {"struct V { int z; __device__ V() : z(blockIdx.z) {} };",
            "V v[2]; g[0] = v[1].z;", "3: 'V', which reads"},
           {"const int W = 2; __device__ int z(int w = W) { return blockIdx.z; "
            "}",
            "g[0] = z();", "1: calls would have to spell out"}})
    EXPECT_THAT(refusal(proposeFoldedGrid, launched(Body, Above)),
                HasSubstr(Reason));
}

TEST(LaunchHalve, KeepsALoopThatAllThreadsHaveInCommon) {
  EXPECT_THAT(
      halvedText("int sum = 0;\n#pragma unroll\n"
                 "for (int gap = blockDim.x / 2; gap; gap /= 2) {\n"
                 "s[t] = sum; __syncthreads(); sum += s[t ^ gap]; }\n"
                 "g[t] = sum;"),
      AllOf(HasSubstr("#pragma unroll\n  for (int gap = blockDim.x / 2;"),
            HasSubstr("int sum_pair[2];"), Not(HasSubstr("gap_pair")),
            HasSubstr("__launch_bounds__(512) k(")));
}

TEST(LaunchHalve, GivesEachThreadWhatOnlySomeChange) {
  for (const char *Body :
       {"int i = 0; for (; i < n; ++i) { __syncthreads(); if (g[t]) break; }",
        "for (int i = 0; i < n; ++i) { __syncthreads(); if (s[0]) continue; i "
        "+= 2; }",
        "int i = 0; if (g[0]) { i = 1; __syncthreads(); }  g[t] = i;",
        "int i = 0; __syncthreads(); if (t) i = 1; __syncthreads(); g[t] = i;",
        "int i = 0, *p = &i; __syncthreads(); *p = t; __syncthreads(); g[t] = "
        "*p;",
        "const int i = g[t], *p = &i; __syncthreads(); g[t] = *p;",
        "int i = 0; __syncthreads();\n#ifdef X\ni = "
        "t;\n#endif\n__syncthreads(); g[t] = i;"})
    EXPECT_THAT(halvedText(Body), HasSubstr("int i_pair[2];")) << Body;
}

TEST(LaunchHalve, EndsATurnWhereANameChangesItsMeaning) {
  EXPECT_THAT(halvedText("int v = g[t]; { __syncthreads(); s[t] = v; "
                         "int v = s[t] + 1; g[t] = v; }"),
              HasSubstr("s[t] = v;\n    }\n"));
}

TEST(LaunchHalve, DropsBackslashesThatNothingNeeds) {
  EXPECT_THAT(halvedText("g[t] = n + \\\n  t;"), HasSubstr("g[t] = n +\n"));
}

TEST(LaunchHalve, CopiesACalleeWithABarrier) {
  EXPECT_THAT(
      halvedText(
          "g[t] = f(g[t], s);",
          "__device__ int f(int v, int *s) { int lane = threadIdx.x % 32, "
          "warp = threadIdx.x / 32; s[warp] = v; __syncthreads(); "
          "return s[lane] + warp; }"),
      AllOf(HasSubstr("int (&smfit_result)[2], int (&v_pair)[2], int *s)"),
            HasSubstr("int &warp = warp_pair[smfit_turn];"),
            HasSubstr("f_for_k(smfit_threads, smfit_result1, smfit_v2, s);")));
}

TEST(LaunchHalve, CountsTheVotesOfBothThreads) {
  EXPECT_THAT(halvedText("g[t] = __syncthreads_count(g[t] > 2);\n"
                         "while (__syncthreads_and(--g[t])) {}"),
              AllOf(HasSubstr("__syncthreads_count(smfit_votes1[0]) + "
                              "__syncthreads_count(smfit_votes1[1]);"),
                    HasSubstr("[2] = {1, 1};")));
}

TEST(LaunchHalve, TakesLoopsWhoseAtomicsDoNotWait) {
  EXPECT_THAT(
      halvedText("int old = *g, seen; do { seen = old; old = "
                 "atomicCAS(g, seen, seen * 3); } while (old != seen);\n"
                 "while (atomicAdd(g + 1, 1) < n) s[t] = 0;"),
      HasSubstr("SMFIT_EACH_THREAD"));
}

TEST(LaunchHalve, DoubtsWhatOnlyARunCanShow) {
  auto DoubtOf = [](const std::string &Body, const std::string &Above = "") {
    return ported(proposeHalvedBlock, inBlock(Body, Above)).Change.Doubt;
  };
  const std::string Shuffle = "g[t] = __shfl_sync(~0u, t, 0);";
  EXPECT_THAT(DoubtOf("if (t > n) return; " + Shuffle),
              HasSubstr("'__shfl_sync' may wait for a lane that has returned"));
  EXPECT_EQ(DoubtOf("if (blockIdx.x > n) return; " + Shuffle), "");
  EXPECT_THAT(DoubtOf("s[t] = 1; WAIT; g[t] = s[t];",
                      "#ifdef X\n#define WAIT __syncthreads()\n#else\n"
                      "#define WAIT\n#endif"),
              HasSubstr("'__syncthreads' that was not analysed"));
}

TEST(LaunchHalve, KeepsCommonCodeBehindTheReturnThatGuardsIt) {
  std::string Text = halvedText("if (n == 0) return; const int each = 64 / n; "
                                "s[t] = each; __syncthreads(); g[t] = s[0];");
  EXPECT_LT(Text.find("any()"), Text.find("64 / n")) << Text;
}

TEST(LaunchHalve, DoubtsWarpsThatMeetAtDifferentBarriers) {
  auto DoubtUnder = [](const std::string &Test) {
    return ported(proposeHalvedBlock,
                  inBlock("if (" + Test +
                          ") { __syncthreads(); g[t] = s[512]; } else { s[t] = "
                          "1; __syncthreads(); }"))
        .Change.Doubt;
  };
  EXPECT_THAT(DoubtUnder("t < 32"), HasSubstr("two sides of the branch"));
  EXPECT_EQ(DoubtUnder("g[0]"), "");
}

TEST(LaunchHalve, DoubtsAProgramThatAsksAboutTheKernel) {
  auto DoubtWith = [](const std::string &Call) {
    return ported(proposeHalvedBlock,
                  inBlock("g[t] = 1;") + "void f(int *b) { " + Call + "; }")
        .Change.Doubt;
  };
  EXPECT_THAT(
      DoubtWith("cudaOccupancyMaxActiveBlocksPerMultiprocessor(b, k, 1024, 0)"),
      HasSubstr("at most 512 threads"));
  EXPECT_EQ(DoubtWith("cudaFuncSetCacheConfig(k, cudaFuncCachePreferL1)"), "");
}

TEST(LaunchHalve, RefusesEveryWayOfWaiting) {
  for (const char *Loop :
       {"while (g[0] == 0) __threadfence_block();", "while (__ldcg(g) == 0) {}",
        "for (;;) { if (*(volatile int *)g) goto done; } done:;"})
    EXPECT_THAT(refusal(proposeHalvedBlock, inBlock(Loop)),
                HasSubstr("may wait for another thread"))
        << Loop;
}

TEST(LaunchHalve, RefusesAnIndexThatOnlyAnotherBuildReads) {
  EXPECT_THAT(refusal(proposeHalvedBlock,
                      inBlock("const int slot = SLOT; s[t] = g[slot]; "
                              "__syncthreads(); g[t] = s[slot];",
                              "#ifdef EACH\n#define SLOT "
                              "threadIdx.x\n#else\n#define SLOT 0\n#endif")),
              HasSubstr("'SLOT' may read threadIdx"));
}

TEST(LaunchHalve, RefusesToPartAnotherBuildsCodeFromItsStatement) {
  auto Verdict = [](const std::string &Before, const std::string &Hidden,
                    const std::string &After) {
    return refusal(proposeHalvedBlock,
                   inBlock("int m = n; __syncthreads(); " + Before +
                           "\n#ifdef MORE\n" + Hidden + "\n#endif\n" + After +
                           " g[t] = m;"));
  };
  std::string Branch = "if (n) { __syncthreads(); }";
  EXPECT_THAT(Verdict(Branch, "else if (t) g[0] = 1;", "else g[1] = 1;"),
              HasSubstr("before this else"));
  for (const std::string &Found :
       {Verdict(Branch, "else g[0] = 1;", ""), Verdict("", "if (g[0])", Branch),
        Verdict("", "if (t & 1)", "m += 2;"),
        Verdict("", "if (t & 1) {",
                "g[0] = 1; m += 2;\n#ifdef MORE\n}\n#endif\n")})
    EXPECT_THAT(Found, HasSubstr("belongs to a statement beside it"));
  EXPECT_EQ(Verdict("", "if (t & 1)", "g[0] = 1;"), "accepted");
  EXPECT_EQ(Verdict("", "if (t & 1) { g[0] = 1; }", Branch), "accepted");
}

TEST(LaunchHalve, AllowsForWhatAMacroDoesInAnotherBuild) {
  auto Defining = [](const std::string &Body) {
    return "#ifdef MORE\n#define TRACE(x) " + Body +
           "\n#else\n#define TRACE(x)\n#endif";
  };
  std::string Body =
      "int m = 0; for (int i = 0; i < n; i++) { __syncthreads(); "
      "TRACE(m += t); } g[t] = m;";
  EXPECT_THAT(
      halvedText(Body, Defining("x")),
      testing::ContainsRegex("int &m = m_pair[^}]*int &t = t_pair[^}]*TRACE"));
  EXPECT_THAT(
      refusal(proposeHalvedBlock, inBlock(Body, Defining("if (x) break"))),
      HasSubstr("with a break that was not analysed"));
  EXPECT_EQ(refusal(proposeHalvedBlock,
                    inBlock("for (int i = 0; i < n; i++) { TRACE(g[i]); }",
                            Defining("if (x) break"))),
            "accepted");
}

TEST(LaunchFold, RefusesALambdaOfTheHosts) {
  EXPECT_THAT(refusal(proposeFoldedGrid, R"(
template <class F> __global__ void k(F f) { f(); }
void run(int *p) { k<<<100000, 1>>>([=] __device__() { p[blockIdx.x] = 1; }); })",
                      {20}),
              HasSubstr("3: "));
}

TEST(LaunchHalve, RefusesWhatItCannotKeep) {
  const char *Meeting =
      "__device__ int f(int v) { __syncthreads(); return v; }";
  for (const auto &[Above, Body, Reason] : std::vector<RefusedCase>{
           {"", "while (*(volatile int *)s == 0) {}", "3: this loop may wait"},
           {"", "for (;;) { int was = atomicCAS(g, 0, 1); if (!was) break; }",
            "3: this loop may wait"},
           {"", "while (atomicCAS(g, t, t + 1) != t) {}",
            "3: this loop may wait"},
           {"", "again: if (atomicExch(g, 1)) goto again;",
            "3: this loop may wait"},
           {"", R"(asm("bar.sync 1, 64;");)",
            "3: this assembly code is a barrier"},
           {"", R"(asm("mov.u32 %0, %%tid.x;" : "=r"(n));)", "reads %tid"},
           {"", "switch (n) { case 1: __syncthreads(); }",
            "3: a barrier stands in a switch"},
           {"#define STEP s[t] = 1; __syncthreads()", "STEP;",
            "in a macro with other statements"},
           {"#define STEP { s[t] = 1; __syncthreads(); }", "STEP",
            "a block that a macro makes"},
           {"", "if (int m = n) __syncthreads();",
            "a test that declares a variable"},
           {"", "if (t) goto end; __syncthreads(); end: g[t] = 1;",
            "3: a goto to this label"},
           {"#define LEAVE if (t > n) return", "LEAVE; g[t] = 0;",
            "'LEAVE' holds a return"},
           {"#define OUT if (t > n) break",
            "while (n) { __syncthreads(); OUT; }", "3: a macro leaves"},
           {"", "\n#ifdef X\nreturn;\n#endif",
            "5: another build may compile this return"},
           {"", "\n#if 1\n__syncthreads();\n#endif",
            "4: this #if holds a barrier"},
           {"", "\n#define W 2", "4: this #define stands in code"},
           {"", "\n#if 1\nint v = g[t];\n#endif\n__syncthreads(); g[t] = v;",
            "is declared under #if"},
           {"struct V { __device__ ~V() {} };", "V v; __syncthreads();",
            "'v' has a destructor"},
           {"struct V { int a; __device__ V(int b) : a(b) {} };",
            "V v(t); __syncthreads(); g[t] = v.a;",
            "has no default constructor"},
           {"struct V { int a, *p; __device__ V() {} __device__ V(int b) : "
            "a(b), p(&a) {} };",
            "V v(t); __syncthreads(); g[t] = *v.p;", "may point into itself"},
           {"", "const int &v = g[t] + 1; __syncthreads(); g[t] = v;",
            "is bound to a temporary"},
           {Meeting, "g[t] = t > n && f(t);",
            "3: this barrier is reached under a condition"},
           {"__device__ int f() { __syncthreads(); return 1; }\n#define "
            "TWICE(x) x + x",
            "g[t] = TWICE(f());", "a macro repeats this call"},
           {Meeting, "g[t] = s[t] + f(t);", "or after a use of memory"},
           {"struct V { __device__ void f() { __syncthreads(); } };",
            "V().f();", "3: 'f' holds a barrier, and is a member"},
           {"struct V { __device__ V() { __syncthreads(); } };", "V v;",
            "a constructor or a destructor"},
           {"__device__ int &f(int *p) { __syncthreads(); return *p; }",
            "f(s) = 1;", "returns no plain value"},
           {"__device__ void f(const int &v) { __syncthreads(); }", "f(t + 1);",
            "no plain value or variable"},
           {"__device__ void f() { static int calls; ++calls; __syncthreads(); "
            "}",
            "f();", "1: a copy of 'f' would not share 'calls'"}})
    EXPECT_THAT(refusal(proposeHalvedBlock, inBlock(Body, Above)),
                HasSubstr(Reason))
        << Body;
  EXPECT_THAT(refusal(proposeHalvedBlock, launched("", "", "1, 2048")),
              HasSubstr("5: no GPU has ever run this launch"));
}

std::string withLargeArgument(const std::string &Body,
                              const std::string &Member = "") {
  return "struct Big { int w[80]; " + Member +
         " };\n__device__ int first(const int *w) { return *w; }\n"
         "__global__ void k(int *g, Big b, int n) { " +
         Body + " }\nint main() { Big b; k<<<1, 1>>>(0, b, 1); }\n";
}

TEST(LaunchArguments, CopiesOnlyWhatAThreadMayChange) {
  Ported Read = ported(proposeMovedArguments,
                       withLargeArgument("g[0] = b.w[n] + first(b.w);"));
  EXPECT_THAT(
      Read.text(),
      AllOf(HasSubstr("k(int *g, smfit::Arguments smfit_arguments, int n)"),
            HasSubstr("const Big &b = smfit_reader.next<Big>();"),
            HasSubstr(">>>(g, smfit_writer.upload(), n);")));
  for (const char *Body : {"b.w[n] = 1;", "int *p = b.w; p[n] = 1;"})
    EXPECT_THAT(ported(proposeMovedArguments, withLargeArgument(Body)).text(),
                HasSubstr(" Big b = smfit_reader.next<Big>();"));
  EXPECT_THAT(refusal(proposeMovedArguments,
                      withLargeArgument("b.w[n] = 1;",
                                        "__host__ __device__ ~Big() {}")),
              HasSubstr("3: threads may change 'b'"));
}

std::string withManyNumbers(const std::string &Body) {
  std::string Parameters = "double *g", Arguments = "0";
  for (int Index = 0; Index < 34; ++Index) {
    Parameters += ", double a" + std::to_string(Index);
    Arguments += ", 1";
  }
  return "__global__ void k(" + Parameters + ") { " + Body +
         " }\nint main() { k<<<1, 1>>>(" + Arguments + "); }";
}

TEST(LaunchArguments, MovesAsManyNumbersAsItMust) {
  Ported Result = ported(proposeMovedArguments, withManyNumbers("*g = a33;"));
  EXPECT_EQ(Result.Change.Summary, "passes 4 arguments in global memory");
  EXPECT_EQ(Result.After.Kernels.at(0).Parameters.size(), 32U);
}

TEST(LaunchArguments, ReadsANumberWhereItsOnlyUseIs) {
  auto Text = [](const std::string &Body) {
    return ported(proposeMovedArguments, withManyNumbers(Body)).text();
  };
  EXPECT_THAT(Text("*g = a33;"),
              HasSubstr("const double &a33 = smfit_reader.next<double>();"));
  for (const char *Body :
       {"*g = a33; g[1] = a33;", "for (int i = 0; i < 9; i++) g[i] = a33;",
        "*g = ++a33;", "*g = sqrt(a33);",
        "\n#define HOOK(x)\nHOOK(a33); *g = a33;",
        "const double &seen = a33; *g = seen;",
        "\n#ifdef MORE\na33 = 1;\n#endif\n*g = a33;"})
    EXPECT_THAT(Text(Body), HasSubstr(" double a33 = smfit_reader")) << Body;
}

TEST(LaunchConstants, MovesTheLargestTable) {
  Ported Result = portedFiles(
      proposeMovedConstants,
      {{"main.cu",
        launched("g[0] = a[n] + b[n];",
                 "__constant__ int a[8000]; __constant__ int b[9000];")},
       {"other.h",
        "extern __constant__ int a[], c;\nextern __constant__ int b[];"}});
  EXPECT_THAT(Result.text(),
              HasSubstr("__constant__ int a[8000]; __device__ /* no room in "
                        "constant memory */ int b[9000];"));
  EXPECT_THAT(Result.Files.at("other.h"),
              HasSubstr("__constant__ int a[], c;\nextern __device__ "));
}

TEST(LaunchConstants, KeepsAPointerInOneMemorySpace) {
  const char *Tables = "__constant__ int a[8000]; __constant__ int b[9000];";
  EXPECT_EQ(ported(proposeMovedConstants,
                   launched("const int *p = n ? a : b; g[0] = p[n];", Tables))
                .Change.Summary,
            "moves 'a' and 'b' from constant to global memory");
  EXPECT_THAT(
      refusal(proposeMovedConstants,
              launched(R"(asm("ld.const.u32 %0, [b];" : "=r"(n));)", Tables)),
      HasSubstr("3: this code tells constant memory from global"));
  EXPECT_THAT(
      refusal(proposeMovedConstants,
              launched("", "#define TABLE __constant__\nTABLE int a[20000];")),
      HasSubstr("2: the `__constant__` of 'a' comes from a macro"));
}

TEST(LaunchRisks, TellsTheEvidentFromThePossible) {
  auto Risks = [](const std::string &Sizes, Wariness Level) {
    TestProject Folder(
        TestFiles{{"main.cu", launched("g[blockIdx.z] = 0;", "", Sizes)}});
    Analysis Project = analyse(Folder);
    const Program &View = Project.programs()[0];
    return launchRisks(Project, View.Kernels.at(0), *View.Target, Level);
  };
  EXPECT_THAT(Risks("dim3(2, 2, c), c > 9 ? 1024 : 64", Wariness::Evident),
              ElementsAre(Rule::BlockTooLarge, Rule::Grid3D));
  EXPECT_THAT(Risks("(c + 63) / 64, c", Wariness::Evident), IsEmpty());
  EXPECT_THAT(Risks("(c + 63) / 64, c", Wariness::Possible),
              ElementsAre(Rule::BlockTooLarge, Rule::GridTooLarge));
  EXPECT_THAT(Risks("min(c, 65535), min(c, 512)", Wariness::Possible),
              IsEmpty());
}

} // namespace
} // namespace smfit
