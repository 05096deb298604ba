// What the code computes is tested by the random kernels of `elements`.

#include "Ported.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Candidates proposeTail(const KernelSource &Source) {
  Candidates All = proposeTailSpill(Source);
  if (All.empty())
    throw Refusal{Source.where(), "all of it moves"};
  return All;
}

/// The block is not known, so no use is marked as in SpillStart.h.
std::string withBody(const std::string &Body,
                     const std::string &Array = "int a[16][256]",
                     const std::string &Launch = "k<<<4, n>>>(p);") {
  return "#define SWAP(x, y) { int old = x; x = y; y = old; }\n"
         "__device__ int first(const int &x) { return x; }\n"
         "__global__ void k(int *p) {\n  __shared__ " +
         Array + ";\n  const int t = threadIdx.x;\n  " + Body +
         "\n}\nvoid run(int *p, int n) { " + Launch + " }\n";
}

constexpr const char *Counts = "a[p[t]][t]++; p[t] = a[3][t];";

TEST(SpillTail, FillsSharedMemoryAndMarksEachAssignment) {
  Ported Result =
      ported(proposeTail, withBody("a[0][t] = p[0] = a[1][t] += a[2][t]; "
                                   "--(a[t][0]); p[1] = sizeof a[0];"));
  EXPECT_TRUE(Result.fits());
  EXPECT_EQ(Result.Change.Doubt, "");
  EXPECT_EQ(Result.Change.Summary, "moves the end of 'a' to global memory");
  EXPECT_EQ(arrayBytes(Result.After.Kernels.at(0).Arrays.at(0)), 16128);
  EXPECT_THAT(
      Result.text(),
      AllOf(HasSubstr("const smfit::Divided<int[16][256], 16128> "
                      "a(smfit_spill, 0);"),
            HasSubstr("a.write[0][t] = p[0] = a.write[1][t] += a[2][t]; "
                      "--(a.write[t][0]); p[1] = sizeof (int[256]);"),
            HasSubstr("{smfit::tailBytes(sizeof(int[16][256]), 16128)}")));
}

TEST(SpillTail, CountsTheDimensionsInATypedef) {
  EXPECT_THAT(ported(proposeTail,
                     "typedef int Row[256];\n" +
                         withBody(Counts + std::string("*p = sizeof(a[0]);"),
                                  "::Row a[16]"))
                  .text(),
              AllOf(HasSubstr("Divided< ::Row[16], "),
                    HasSubstr("*p = sizeof(::Row);")));
}

TEST(SpillTail, LeavesRoomForTheOtherArrays) {
  Ported Result = ported(
      proposeTail, withBody(std::string(Counts) +
                                "for (int i = 0; i < 99; i++) p[i] = b[t]++;",
                            "int a[16][256], b[1000]"));
  EXPECT_TRUE(Result.fits());
  EXPECT_THAT(Result.text(), HasSubstr("Divided<int[16][256], 12288>"));
}

TEST(SpillTail, LeasesTheEndWhereLaunchesCannotBeChanged) {
  Ported Result =
      ported(proposeTail, withBody(Counts, "int a[16][256]",
                                   "\n#define GO(f) f<<<4, 256>>>(p)\nGO(k);"));
  EXPECT_TRUE(Result.fits());
  EXPECT_THAT(Result.text(),
              AllOf(HasSubstr("smfit::Lease"), HasSubstr("smfit::Divided")));
}

TEST(SpillTail, KeepsInstantiationsThatFitWhole) {
  Ported Result = ported(proposeTail, R"(
template <class T> __global__ void k(T *p) {
  __shared__ T a[2048];
  a[threadIdx.x] = *p;
  __syncthreads();
  *p = a[(int)p[1]];
}
void run(float *p, double *q) { k<<<1, 64>>>(p); k<<<1, 64>>>(q); })");
  EXPECT_TRUE(Result.fits());
  EXPECT_EQ(arrayBytes(kernelNamed(Result.After, "k<float>").Arrays.at(0)),
            8192);
  EXPECT_EQ(arrayBytes(kernelNamed(Result.After, "k<double>").Arrays.at(0)),
            16128);
}

TEST(SpillTail, IsNotOfferedWhereThePlaceOfAnElementCouldShow) {
  EXPECT_EQ(refusal(proposeTail, withBody(Counts)), "accepted");
  for (const char *More :
       {"int *row = a[0]; row[t] = 1;", "atomicAdd(&a[0][t], 1);",
        "const int &seen = a[0][t];", "const int &seen = a[0][t] = 1;",
        "const int &seen = t ? a[0][t] : p[0];", "p[0] = first(a[0][t]);",
        "(t ? a[0][t] : p[0]) = 1;", "++a[0][t] = 1;", "p[0] = t[a[0]];",
        "SWAP(a[0][t], p[0])", "enum { Local = 1 }; a[0][t] += Local;",
        "typedef __typeof__(a) Whole; p[0] = sizeof(Whole);",
        "\n#ifdef MORE\np[0] = sizeof(a);\n#endif\n"})
    EXPECT_THAT(refusal(proposeTail, withBody(Counts + std::string(More))),
                HasSubstr("all of it moves"))
        << More;
}

TEST(SpillTail, IsNotOfferedWhereACallWouldMeanSomethingElse) {
  auto Verdict = [](const std::string &More) {
    return refusal(
        proposeTail,
        "__device__ int next(int &n) { return n++; }\n"
        "__device__ int pick(long) { return 1; }\n"
        "__device__ int pick(int &&) { return 2; }\n"
        "struct Odd { unsigned bits : 4; int n;"
        "  __device__ operator int() { return n++; } };\n" +
            withBody(Counts + ("int n = 1, m = 2; Odd odd = {};" + More)));
  };
  for (const char *More :
       {"a[n][t] = next(n);", "a[next(n)][t] += n;", "a[p[0]][t] = next(p[0]);",
        "a[n++][t] = next(m);", "a[0][t] /= odd.bits;", "a[0][t] += odd;",
        "p[0] = a[odd][t];", "a[n++][t] = p[n];", "a[n][t] = n++;",
        "a[n += 2][t] += n;", "a[p[0]++][t] = p[1];", "p[0] = pick(a[0][t]);",
        "struct Held { int &r; } held = {n}; a[held.r][t] = next(n);"})
    EXPECT_THAT(Verdict(More), HasSubstr("all of it moves")) << More;
  for (const char *More : {"a[m][threadIdx.x] = next(n);", "a[next(n)][t] = m;",
                           "a[n++][t] = p[m++];"})
    EXPECT_EQ(Verdict(More), "accepted") << More;
}

TEST(SpillTail, TakesSmallStructsThatAreCopiedWhole) {
  auto Source = [](const std::string &Type, const std::string &More) {
    return "struct Mixed { short x; float y; };\n"
           "struct Linked { int x; int *next; };\n"
           "struct Active { int x; __device__ int get() { return x; } };\n"
           "__device__ void operator+=(int4 &to, int4 more) { to.x += more.x; "
           "}\n"
           "typedef " +
           Type + " E;\n" +
           withBody("E v = a[p[0]]; a[t] = v; v = a[0]; p[1] = a[t].x;" + More,
                    "E a[16384 / sizeof(E) + 1]");
  };
  EXPECT_THAT(ported(proposeTail, Source("int4", "")).text(),
              HasSubstr("E v = a[p[0]]; a.write[t] = v; v = a[0]; "
                        "p[1] = a[t].x;"));
  EXPECT_EQ(refusal(proposeTail, Source("Mixed", "")), "accepted");
  for (const char *Type : {"int3", "long4", "Linked", "Active"})
    EXPECT_THAT(refusal(proposeTail, Source(Type, "")),
                HasSubstr("all of it moves"))
        << Type;
  for (const char *More :
       {"a[t].x = 1;", "a[t].x++;", "a[t] += v;", "v += a[t]; first(a[t].x);",
        "const E &seen = a[t];", "(a[t] = v) = v;", "a[v.x++] = v;",
        "a[v.x] = v = a[0];", "(&v)[(a[0] = v).x] = a[0];"})
    EXPECT_THAT(refusal(proposeTail, Source("int4", More)),
                HasSubstr("all of it moves"))
        << More;
}

TEST(SpillTail, IsNotOfferedWhereAnotherBuildsMacroMayWrite) {
  std::string Reads = "#define USE(x) p[0] = x\n",
              Body = withBody(Counts + std::string("USE(a[0][t]);"));
  EXPECT_EQ(refusal(proposeTail, Reads + Body), "accepted");
  EXPECT_THAT(
      refusal(proposeTail, "#ifdef CLEAR\n#define USE(x) x = 0\n#else\n" +
                               Reads + "#endif\n" + Body),
      HasSubstr("all of it moves"));
}

TEST(SpillTail, NeedsTimingUnlessNearlyAllStays) {
  EXPECT_FALSE(ported(proposeTail, withBody(Counts)).Change.NeedsTiming);
  EXPECT_TRUE(ported(proposeTail, withBody(Counts, "int a[20][256]"))
                  .Change.NeedsTiming);
}

TEST(SpillTail, IsNotOfferedWhereLanesMustKeepInStep) {
  for (const std::string &Source :
       {withBody(Counts, "volatile int a[16][256]"),
        withBody(Counts + std::string("*(volatile int *)p = 1;")),
        withBody(Counts + std::string("p[0] = __any(t);")),
        withBody(Counts + std::string("__threadfence();")),
        withBody(Counts + std::string("__threadfence_block();"))})
    EXPECT_THAT(refusal(proposeTail, Source), HasSubstr("all of it moves"))
        << Source;
}

TEST(SpillTail, IsNotOfferedWhereALaunchMayNeedTheRoomOrLittleWouldStay) {
  for (const std::string &Source :
       {withBody(Counts, "int a[16][256]", "k<<<4, 256, n>>>(p);"),
        withBody(Counts +
                 std::string("extern __shared__ int e[]; p[0] = e[0];")),
        withBody(Counts, "int a[16][256]",
                 "void (*f)(int *) = k; f<<<4, 256, 1024>>>(p);"),
        withBody(Counts, "int a[160][256]")})
    EXPECT_THAT(refusal(proposeTail, Source), HasSubstr("all of it moves"))
        << Source;
}

} // namespace
} // namespace smfit
