#include "transforms/plan/Planner.h"
#include "Analysed.h"

#include "llvm/Support/FormatVariadic.h"

namespace smfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// `sum` can be retiled or spilled; `table` only spilled; `unused` shares T.
constexpr const char *ThreeKernels = R"(#define T 256
__global__ void sum(double *p) {
  __shared__ double a[T][8];
  a[threadIdx.x][p[0] > 0] = p[blockIdx.x * T + threadIdx.x];
  __syncthreads();
  p[threadIdx.x] = a[T - 1 - threadIdx.x][0];
}
__global__ void table(int *p) {
  __shared__ int a[5000];
  a[p[0]] = p[1] + 1;
  __syncthreads();
  p[2] = a[p[3]];
}
__global__ void unused(double *p) { __shared__ double a[T][8]; a[(int)p[1]][0] = 0; p[0] = a[1][0]; }
void run(double *p, int *q, int n) {
  sum<<<(n + T - 1) / T, T>>>(p);
  table<<<n, 64>>>(q);
}
)";

std::vector<std::string> stepsOf(const PlannedPort &Port) {
  std::vector<std::string> Steps;
  for (const Step &Each : Port.Chosen.Steps)
    for (const PortedKernel &Entry : Each.Kernels)
      Steps.push_back(llvm::formatv("{0} {1} {2}", rewriteName(Each.Kind),
                                    Entry.Name, evidenceName(Entry.Level)));
  return Steps;
}

TEST(Planner, FollowsItsPolicy) {
  TestProject Project(TestFiles{{"main.cu", ThreeKernels}});
  Planner Plans(analyse(Project));
  std::set<Rewrite> Both = {Rewrite::Retile, Rewrite::Spill};

  PlannedPort Safe = Plans.plan({Both});
  EXPECT_THAT(stepsOf(Safe),
              ElementsAre("spill sum proved", "spill table proved",
                          "spill unused proved"));
  EXPECT_FALSE(Safe.Chosen.Options.at(0).IsChosen)
      << "the faster retile is shown beside it";
  EXPECT_EQ(Safe.Chosen.Steps[1].Where.Line, 8U)
      << "places are those before the port";
  EXPECT_THAT(Safe.Chosen.Changes.at(Project.path("main.cu")),
              HasSubstr("__launch_bounds__(T) sum("));

  PlannedPort Bold = Plans.plan({Both, std::nullopt});
  EXPECT_THAT(stepsOf(Bold),
              ElementsAre("retile sum unverified", "retile unused proved",
                          "spill table proved"));

  PlannedPort After = Plans.plan(
      {Both, std::nullopt, {{Bold.Chosen.Steps[0].Key, "it failed"}}});
  EXPECT_EQ(After.Chosen.Changes, Safe.Chosen.Changes);
  EXPECT_THAT(After.Chosen.Refusals.at(0).Reason,
              HasSubstr("lowers T from 256 to 128, but it failed"));

  EXPECT_THAT(Planner(*Safe.Result).plan({}).Chosen.Changes,
              testing::IsEmpty());
}

Plan planOf(const TestProject &Project, Edition Forms,
            const Policy &Allowed = {}) {
  return Planner(analyse(Project).withEdition(Forms)).plan(Allowed).Chosen;
}

std::vector<std::string> summariesOf(const TestProject &Project, Edition Forms,
                                     const Policy &Allowed) {
  std::vector<std::string> All;
  for (Plan Chosen = planOf(Project, Forms, Allowed);
       const Step &Each : Chosen.Steps)
    All.push_back(Each.Summary);
  return All;
}

TEST(Planner, KeepsTheStartOfAnArray) {
  TestProject Project(TestFiles{{"main.cu", R"(
__global__ void k(int *p) {
  __shared__ int a[4096];
  for (int i = 0; i < 64; i++) a[p[i]] += 1;
  __syncthreads();
  p[0] = a[p[1]];
}
int main() { k<<<1, 1024>>>(0); })"}});
  auto Last = [&](Edition Forms, const Policy &Allowed) {
    return summariesOf(Project, Forms, Allowed).back();
  };
  std::string End = "moves the end of 'a' to global memory",
              Whole = "moves 'a' to global memory";
  EXPECT_EQ(Last(CurrentEdition, {}), End);
  EXPECT_EQ(Last(CurrentEdition, {.IsReference = true}), Whole);
  EXPECT_EQ(Last(Edition::First, {}), Whole);
  EXPECT_EQ(Last(Edition::First, {.IsTimed = true}), End);
}

TEST(Planner, MarksUsesOfTheStartFromTheThirdEditionOn) {
  TestProject Project(TestFiles{{"main.cu", R"(
__global__ void k(int *p) {
  __shared__ int a[4096];
  for (int i = 0; i < 64; i++) a[p[i]] += 1;
  p[0] = a[threadIdx.x];
}
int main() { k<<<1, 1>>>(0); })"}});
  auto Text = [&](Edition Forms) {
    return planOf(Project, Forms).Changes.at(Project.path("main.cu"));
  };
  EXPECT_THAT(Text(CurrentEdition), HasSubstr("= a.start[threadIdx.x];"));
  EXPECT_THAT(
      Text(Edition::Second),
      testing::AllOf(HasSubstr("Divided<"), HasSubstr("= a[threadIdx.x];")));
}

TEST(Planner, OverlapsLoadsAndDividesVectorsFromTheThirdEditionOn) {
  TestProject Project(TestFiles{{"main.cu", R"(
__global__ void k(int4 *p, int n) {
  __shared__ int4 a[1024];
  const int t = threadIdx.x;
  for (int i = 0; i < 64; i++)
    if (i < n) { const int4 y = p[i + t]; a[y.x] = y; }
  __syncthreads();
  p[t] = a[p[t].y];
}
int main() { k<<<1, 1024>>>(0, 1); })"}});
  auto Plain = ElementsAre("has each thread take the turns of two",
                           "moves 'a' to global memory");
  auto Overlapped = testing::EndsWith("their loads side by side");
  EXPECT_THAT(summariesOf(Project, CurrentEdition, {}),
              ElementsAre(Overlapped, "moves 'a' to global memory"));
  EXPECT_THAT(summariesOf(Project, CurrentEdition, {.IsTimed = true}),
              ElementsAre(Overlapped, "moves the end of 'a' to global memory"));
  EXPECT_THAT(summariesOf(Project, CurrentEdition, {.IsReference = true}),
              Plain);
  EXPECT_THAT(summariesOf(Project, Edition::Second, {.IsTimed = true}), Plain);
}

TEST(Planner, EachEditionHasItsOwnAtomicAdd) {
  TestProject Project(TestFiles{
      {"main.cu", "__global__ void k(float *p) { atomicAdd(p, 1); }"}});
  auto Header = [&](Edition Forms) {
    return planOf(Project, Forms).Changes.at(Project.path("smfit_polyfill.h"));
  };
  auto Joins = HasSubstr("joinedAdd(");
  auto JoinsEarly = HasSubstr("triesAtFirst");
  auto Waits = HasSubstr("standAside(");
  using testing::AllOf;
  using testing::Not;
  EXPECT_THAT(Header(CurrentEdition), AllOf(Joins, JoinsEarly, Waits));
  EXPECT_THAT(Header(Edition::Second), AllOf(Joins, Not(JoinsEarly), Not(Waits),
                                             Not(HasSubstr("clock"))));
  EXPECT_THAT(Header(Edition::First), Not(Joins));
}

TEST(Planner, MakesRoomAmongTheParametersRatherThanLease) {
  TestProject Project(TestFiles{{"main.cu", R"(
struct Wide { int v[56]; };
__global__ void k(int *p, Wide w) {
  __shared__ int a[20000];
  a[p[0]] = w.v[1];
  __syncthreads();
  p[0] = a[p[1]];
}
int main() { k<<<1, 64>>>(0, Wide()); })"}});
  auto Pooled = ElementsAre(HasSubstr("to a pool"));
  EXPECT_THAT(summariesOf(Project, CurrentEdition, {}),
              ElementsAre("passes 'w' in global memory",
                          testing::EndsWith("'a' to global memory")));
  EXPECT_THAT(summariesOf(Project, CurrentEdition, {{Rewrite::Spill}}), Pooled);
  EXPECT_THAT(summariesOf(Project, CurrentEdition, {.IsReference = true}),
              Pooled);
  EXPECT_THAT(summariesOf(Project, Edition::First, {.IsTimed = true}), Pooled);
}

TEST(Planner, BoundsABlockThatEveryBuildSpellsAlike) {
  auto Bound = [](const std::string &Other) {
    TestProject Project(TestFiles{{"main.cu", R"(
#define X 16
#define Y 14
__global__ void k(int *p) { __shared__ int a[9000]; p[0] = a[p[1]]++; }
void run(int *p, int n) {
  dim3 block(X, Y);
  k<<<n / block.x, block>>>(p);
}
#ifdef OTHER
void other(int *p, int n) {
)" + Other + "\n}\n#endif\n"}});
    std::string Text = Planner(analyse(Project))
                           .plan({{Rewrite::Spill}})
                           .Chosen.Changes.at(Project.path("main.cu"));
    return llvm::StringRef(Text)
        .split("__launch_bounds__(")
        .second.split(") k(")
        .first.str();
  };
  std::string Launch = "k<<<1, b>>>(p);";
  for (const std::string &Alike :
       {"dim3 b(X, Y); n++;" + Launch, "dim3 b; b = dim3(X, Y);" + Launch,
        std::string("k<<<1, dim3(X, Y)>>>(p);")})
    EXPECT_EQ(Bound(Alike), "(X) * (Y)") << Alike;
  for (const char *Before :
       {"dim3 b(X, 2 * Y);", "dim3 b(X, n);",
        "extern dim3 *q; q = &b; b = dim3(X, Y); q->x++;",
        "dim3 b, &r = b; b = dim3(X, Y); r.x++;", "b = dim3(X, Y); tune();",
        "dim3 b; auto f = [&] { b.x++; }; b = dim3(X, Y); f();",
        "dim3 b(X, Y); b.y *= 2;", "dim3 b(X, Y); n = 1 + b.y++;",
        "dim3 b(X, Y); grow(b);", "dim3 b(512); if (n) b = dim3(X, Y);",
        "dim3 b(512); if (n) { b = dim3(X, Y); }",
        "dim3 b(512);\n#if A\nb = dim3(X, Y);\n#endif\n",
        "dim3 b(X, Y); for (;; n = 1) ",
        "\n#undef Y\n#define Y 32\ndim3 b(X, Y);"})
    EXPECT_EQ(Bound(Before + Launch), "SMFIT_LARGEST_BLOCK") << Before;
}

TEST(Planner, BoundsByMacrosThatTheKernelsHeadSees) {
  auto Ported = [](const std::string &Above, const std::string &Below) {
    TestProject Project(TestFiles{{"main.cu", Above + R"(
__global__ void k(int *p) { __shared__ int a[9000]; p[0] = a[p[1]]++; }
)" + Below + R"(
void run(int *p, dim3 block) {
#ifdef WIDE
  block.x += *p;
#endif
  *p = 0;
  block = dim3(SIDE);
  k<<<1, block>>>(p);
})"}});
    return Planner(analyse(Project))
        .plan({{Rewrite::Spill}})
        .Chosen.Changes.at(Project.path("main.cu"));
  };
  EXPECT_THAT(Ported("#define SIDE (4 * 64)", ""), HasSubstr("bounds__(SIDE)"));
  EXPECT_THAT(Ported("", "#define SIDE 256"), HasSubstr("LARGEST"));
  EXPECT_THAT(Ported("#define SIDE 16, 16", ""), HasSubstr("LARGEST"));
  for (const char *Above :
       {"#define SIDE *p", "#define SIDE 256.0",
        "#ifdef __CUDA_ARCH__\n#define SIDE 192\n#else\n#define SIDE "
        "256\n#endif",
        "#ifndef TUNABLE\n#define SIDE 256\n#else\nint SIDE = 256;\n#endif"})
    EXPECT_THAT(Ported(Above, ""), HasSubstr("LARGEST")) << Above;
}

TEST(Planner, BoundsForCallersThatTheBuildLeavesOut) {
  for (std::string Wrapper : {"void go(int *p, int n) { k<<<1, n>>>(p); }",
                              "#define go(p, n) k<<<1, n>>>(p)"})
    for (std::string Other : {"", "go(p, 512);"}) {
      TestProject Project(TestFiles{
          {"main.cu", "__global__ void k(int *p) { __shared__ int a[9000]; "
                      "p[0] = a[p[1]]++; }\n" +
                          Wrapper +
                          "\nvoid small(int *p) {\n  go(p, 256);\n}\nvoid "
                          "big(int *p) {\n#ifdef BIG\n" +
                          Other + "\n#endif\n}\n"}});
      EXPECT_THAT(Planner(analyse(Project))
                      .plan({{Rewrite::Spill}})
                      .Chosen.Changes.at(Project.path("main.cu")),
                  HasSubstr(Other.empty() ? "bounds__(256)" : "LARGEST"))
          << Wrapper;
    }
}

TEST(Planner, LeavesAKernelThatItCannotHelp) {
  TestProject Project(TestFiles{
      {"main.cu",
       "__global__ void k() { extern __shared__ int e[]; e[0] = 0; }\n"
       "void run() { k<<<1, 1, 20000>>>(); }"}});
  PlannedPort Port = Planner(analyse(Project)).plan({{Rewrite::Spill}});
  EXPECT_THAT(Port.Chosen.Changes, testing::IsEmpty());
  EXPECT_THAT(Port.Chosen.Refusals.at(0).Reason,
              HasSubstr("would not fit even without"));
}

TEST(Planner, MakesRoomForTheParameterThatALaunchNeeds) {
  TestProject Project(TestFiles{{"main.cu", R"(
__global__ void k(int *p) {
  __shared__ int a[4088];
  a[p[threadIdx.x]] = blockIdx.z;
  __syncthreads();
  p[0] = a[p[1]];
}
int main(int c, char **) { k<<<dim3(1, 1, c), 1024>>>(0); })"}});
  Planner Plans(analyse(Project));
  PlannedPort Port = Plans.plan({});
  EXPECT_THAT(stepsOf(Port), ElementsAre("launch k proved", "spill k proved"));
  EXPECT_THAT(Planner(*Port.Result).plan({{Rewrite::Launch}}).Chosen.Changes,
              testing::IsEmpty());
  EXPECT_THAT(Plans.plan({{Rewrite::Launch}}).Chosen.Changes,
              testing::IsEmpty())
      << "a launch is not cured at the price of a kernel that does not compile";
}

TEST(Planner, DoesNotTakeADoubtForACure) {
  TestProject Project(TestFiles{{"main.cu", R"(
__global__ void k(int *p, int n) {
  __shared__ int a[8000];
  for (int i = threadIdx.x; i < n; i += blockDim.x) a[i] = blockIdx.z;
  __syncthreads();
  p[0] = a[n - 1];
}
int main(int c, char **) { k<<<dim3(1, 1, 2), 64>>>(0, c); })"}});
  EXPECT_THAT(stepsOf(Planner(analyse(Project))
                          .plan({{Rewrite::Launch, Rewrite::Dynamic}})),
              ElementsAre("launch k proved", "dynamic k proved"));
}

TEST(Planner, FoldsAGridOfUnknownLengthOnRequest) {
  TestProject Project(TestFiles{
      {"main.cu", "__global__ void k(int *p) { p[blockIdx.x] = 0; }\n"
                  "int main(int c, char **) { k<<<c / 64, 64>>>(0); }"}});
  Planner Plans(analyse(Project));
  EXPECT_THAT(Plans.plan({}).Chosen.Changes, testing::IsEmpty());
  PlannedPort Port = Plans.plan({{Rewrite::Launch}});
  EXPECT_THAT(stepsOf(Port), ElementsAre("launch k proved"));
  EXPECT_THAT(Planner(*Port.Result).plan({{Rewrite::Launch}}).Chosen.Refusals,
              testing::IsEmpty());
}

TEST(Planner, BoundsEveryKernelThatALogShowsToLackRegisters) {
  TestProject Project(TestFiles{
      {"main.cu", "__global__ void a() {}\n__global__ void b() {}\n"
                  "__global__ void c() {}\nint main() { a<<<1, 512>>>(); "
                  "b<<<1, 256>>>(); c<<<1, 512>>>(); }"}});
  Analysis Measured = analyse(Project);
  Measured.useMeasurements({{{13, "_Z1av"}, {.Registers = 40}},
                            {{13, "_Z1bv"}, {.Registers = 70}},
                            {{13, "_Z1cv"}, {.Registers = 32}}});
  Planner Plans(Measured);
  PlannedPort Port = Plans.plan({});
  ASSERT_THAT(stepsOf(Port), ElementsAre("launch a proved", "launch b proved"));
  EXPECT_THAT(Port.Chosen.Changes.at(Project.path("main.cu")),
              HasSubstr("__launch_bounds__(256) b() {}\n__global__ void c()"));
  EXPECT_THAT(Port.Chosen.Steps[0].Notes.at(0).Message,
              HasSubstr("measured 40 registers and must now do with 32"));
}

} // namespace
} // namespace smfit
