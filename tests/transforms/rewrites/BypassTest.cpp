#include "Ported.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string TwoBuffers =
    "float *p, *q; cudaMalloc(&p, 99); cudaMalloc((void **)&q, 99);"
    "k<<<2, 64>>>(p, q, 9);";

/// \p Body starts on line 5.
std::string copying(const std::string &Body, const std::string &Helpers = "",
                    const std::string &Host = TwoBuffers) {
  return "enum { N = 5000, W = 72 };\n" + Helpers + R"(
__global__ void k(float *in, float *out, int n) {
  int t = threadIdx.x; float v = 0;
)" + Body +
         R"(
  out[t] = v;
}
int main() { )" +
         Host + " }";
}

std::string bypassed(const std::string &Body, const std::string &Helpers = "") {
  Ported Result = ported(proposeBypass, copying(Body, Helpers));
  EXPECT_TRUE(Result.fits());
  EXPECT_EQ(Result.Change.Doubt, "");
  return Result.text();
}

std::string whyCopied(const std::string &Body,
                      const std::string &Helpers = "") {
  return refusal(proposeBypass, copying(Body, Helpers));
}

/// Fills `a` on line 6, and reads it on line 8.
std::string table(const std::string &Value, const std::string &Read = "a[n]") {
  return "__shared__ float a[N];\nfor (int i = t; i < N; i += blockDim.x) a[i] "
         "= " +
         Value + ";\n__syncthreads();\nv = " + Read + ";";
}

TEST(Bypass, PointsAtTheSourceAndDropsTheFill) {
  EXPECT_THAT(
      bypassed(table("in[i]")),
      HasSubstr("lies.\nconst float *a = in;\n__syncthreads();\nv = a[n];"));
  EXPECT_THAT(bypassed(table("in[blockIdx.x * N + i]")),
              HasSubstr("*a = in + blockIdx.x * N;"));
  EXPECT_THAT(bypassed(table("codes[i]"), "__constant__ float codes[N];"),
              HasSubstr("*a = codes;"));
}

TEST(Bypass, FollowsPointersAndHelpers) {
  EXPECT_THAT(
      bypassed("__shared__ float a[N];\nconst int first = blockIdx.x * n;\n"
               "load(a, in + first);\n__syncthreads();\n"
               "v = last(a) + last(in) + sizeof(a);",
               "__device__ float last(float *p) { return p[N - 1]; }\n"
               "template <class T> __device__ void load(T *to, T *from) {\n"
               "  T *end = to + N; to += threadIdx.x; from += threadIdx.x;\n"
               "  while (to < end) { *to = *from; to += 64; from += 64; } }"),
      AllOf(HasSubstr("float (&a)[N] = *(float (*)[N])(in + first);"),
            Not(HasSubstr("load(a"))));
}

TEST(Bypass, ReadsAFlatSourceByRows) {
  EXPECT_THAT(
      bypassed("__shared__ float a[W][W]; int i;\n#pragma unroll 2\n"
               "for (i = t; i < W * W; i += 64) a[i / W][i % W] = in[i];\n"
               "__syncthreads(); for (i = 0; i < W; i++) v += a[t][i];"),
      HasSubstr("(&a)[W][W] = *(float (*)[W][W])in; int i;\n__syncthreads();"));
}

TEST(Bypass, ViewsOtherLayouts) {
  EXPECT_THAT(
      bypassed(table("in[N - 1 - i]", "a[n] + sizeof(a)")),
      AllOf(HasSubstr(
                "smfit::Window<float, 1> a(in + (N - 1), smfit::Axis(-1));"),
            HasSubstr("sizeof(float[N])")));
  EXPECT_THAT(
      bypassed("__shared__ float a[W][W + 1]; int top = blockIdx.y * W;\n"
               "for (int y = 0; y < W; y++) for (int x = t; x < W; x += 64)\n"
               "  a[y][x] = in[(top + y) * n + blockIdx.x * W + x];\n"
               "__syncthreads(); v = a[t][3];"),
      AllOf(HasSubstr("blockIdx.x * W"), HasSubstr("n * top"),
            HasSubstr(", smfit::Axis(n), smfit::Axis(1));")));
  EXPECT_THAT(whyCopied(table("in[N - 1 - i]", "*(a + 1)")),
              HasSubstr("8: this read depends on how 'a' is laid out"));
  EXPECT_THAT(whyCopied(table("in[N - 1 - i]", "*&a[1]")),
              HasSubstr("8: this needs the address of 'a'"));
}

TEST(Bypass, KeepsABorderOfZeros) {
  for (std::string Fill :
       {"a[i] = first + i < n ? in[first + i] : 0.0f;",
        "if (i + first >= n) a[i] = 0; else a[i] = in[first + i];"})
    EXPECT_THAT(bypassed("int first = blockIdx.x * N; __shared__ float a[N];\n"
                         "for (int i = t; i < N; i += 64) " +
                         Fill + "\n__syncthreads(); v = a[t];"),
                HasSubstr("a(in + first, smfit::Axis(1, 0, n - first));"));
  EXPECT_THAT(whyCopied(table("i % 2 ? in[i] : 0")), HasSubstr("zeros in 'a'"));
}

TEST(Bypass, LeavesATileThatDataIndexesToARun) {
  std::string Fill = "for (int i = t; i < n; i += 64) a[i] = in[b * n + i];\n";
  std::string Read = "__syncthreads(); v += a[(int)in[t]]; __syncthreads();\n";
  auto Loop = [](const std::string &Head, const std::string &Round) {
    return "__shared__ float a[N];\nfor (int b = " + Head + ") {\n" + Round +
           "}";
  };
  std::string Strided = "blockIdx.x; b < n; b += gridDim.x";
  Ported Result = ported(proposeBypass, copying(Loop(Strided, Fill + Read)));
  EXPECT_THAT(Result.text(), HasSubstr("const float *a = in + "));
  EXPECT_THAT(Result.Change.Doubt, HasSubstr("that its round has filled"));

  for (const std::string &Stale : {Read + Fill, "if (in[b] > 0)" + Fill + Read,
                                   "if (b % 2)" + Fill + Read})
    EXPECT_THAT(whyCopied(Loop(Strided, Stale)),
                HasSubstr("this round has not filled"));
  for (const char *Differing :
       {"t; b < n; b += gridDim.x", "0; b < n; b += t + 1",
        "0, c = 1; b < n; b += c, c *= t", "0; b < n; b += t ? n : 1"})
    EXPECT_THAT(whyCopied(Loop(Differing, Fill + Read)),
                HasSubstr("is not shown to follow from its index"));
}

TEST(Bypass, PrefersAViewThatHoldsThroughTheLoop) {
  EXPECT_THAT(
      ported(
          proposeBypass,
          copying(
              "__shared__ float a[80][64];\nfor (int j = 0; j < 80; j += n) {\n"
              "a[j][t] = in[j * 100 + t]; __syncthreads(); v += a[j][t]; }"))
          .text(),
      HasSubstr("a(in, smfit::Axis(100), smfit::Axis(1));"));
}

TEST(Bypass, MovesWithTheTile) {
  std::string Loop =
      "__shared__ float a[N];\nfor (int base = 0; base < n; base += N) {\n";
  std::string Fill = "for (int i = t; i < N; i += 64) a[i] = in[base + i];\n";
  std::string Read = "__syncthreads(); v += a[N - 1 - t]; __syncthreads();\n";
  EXPECT_THAT(bypassed(Loop + Fill + Read + "}"),
              HasSubstr("lies.\nconst float *a = in + base;\n__sync"));
  EXPECT_THAT(whyCopied(Loop + "if (base) {" + Read + "}" + Fill + "}"),
              HasSubstr("this round has not filled"));
  EXPECT_THAT(whyCopied(Loop + "if (base != N)" + Fill + Read + "}"),
              HasSubstr("this round has not filled"));
}

TEST(Bypass, TakesBothTilesOfAProduct) {
  Ported Result = ported(proposeBypass, R"(
template <int B> __global__ void k(const double *__restrict__ x, const double *__restrict__ y,
                                   double *z, int n) {
  __shared__ double a[B][B * 4], b[B * 4][B];
  __shared__ char rest[16000];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * B + ty, col = blockIdx.x * B + tx;
  double sum = rest[n];
  for (int m = 0; m < n / B; ++m) {
    a[ty][tx] = x[row * n + m * B + tx];
    b[ty][tx] = y[(m * B + ty) * n + col];
    __syncthreads();
    for (int i = 0; i < B; ++i) sum += a[ty][i] * b[i][tx];
    __syncthreads();
  }
  z[row * n + col] = sum;
}
void run(double **p) {
  k<16><<<1, dim3(16, 16)>>>(p[0], p[1], p[2], 64);
  k<8><<<1, dim3(8, 8)>>>(p[0], p[1], p[2], 64);
})");
  EXPECT_TRUE(Result.fits());
  EXPECT_EQ(Result.Change.Doubt, "");
  EXPECT_THAT(Result.text(),
              HasSubstr("b(y + n * B * m + blockIdx.x * B, smfit::Axis(n), "
                        "smfit::Axis(1));\n    __syncthreads();"));
}

TEST(Bypass, RefusesWhatIsNoMereCopy) {
  EXPECT_THAT(whyCopied(table("2 * in[i]")),
              HasSubstr("6: 'a' is given a value"));
  EXPECT_THAT(whyCopied(table("in[i]", "a[t]++")),
              HasSubstr("8: 'a' is given a value"));
  EXPECT_THAT(whyCopied(table("in[(int)out[i]]")),
              HasSubstr("not shown to follow"));
  EXPECT_THAT(whyCopied(table("(v += 1, in[i])", "a[n] + v")),
              HasSubstr("does something else too"));
  EXPECT_THAT(whyCopied(table("in[i]", "in[t] = a[n]")),
              HasSubstr("8: the kernel writes 'in'"));
  EXPECT_THAT(whyCopied(table("in[i]") + "\n#ifdef CLEAR\na[t] = 0;\n#endif"),
              HasSubstr("10: code that this build leaves out"));
}

TEST(Bypass, ReadsNothingThatWasNotCopied) {
  std::string Fill =
      "__shared__ float a[N];\n"
      "for (int i = t; i < n; i += 64) a[i] = in[i]; __syncthreads();\n";
  EXPECT_THAT(bypassed(Fill + "for (int j = 0; j < n; j++) v += a[j];"),
              HasSubstr("*a = in;"));
  EXPECT_THAT(
      whyCopied(Fill + "float next = a[t + 1]; if (t + 1 < n) v = next;"),
      HasSubstr("7: this may read an element of 'a' that was never filled"));
  EXPECT_THAT(
      ported(proposeBypass, copying(Fill + "v = a[(int)out[t]];")).Change.Doubt,
      HasSubstr("line 7 is not shown to be of a filled element"));
}

TEST(Bypass, FollowsBuffersBackToTheirAllocations) {
  std::string Helpers =
      "__global__ void k(float *, float *, int);"
      "template <class T> T *make() { T *p; cudaMalloc(&p, 9); return p; }"
      "static void run(float *p, float *q) { k<<<2, 64>>>(p, q, 9); }";
  auto With = [&](const std::string &Host) {
    return copying(table("in[i]"), Helpers,
                   "float *p = make<float>(), *q = make<float>();" + Host);
  };
  EXPECT_EQ(
      ported(proposeBypass, With("run(p, q); run(q + 1, p);")).Change.Doubt,
      "");
  for (std::string Host :
       {"run(p, p);", "float *r = p; run(p, q); run(r, p + 4);"})
    EXPECT_THAT(
        refusal(proposeBypass, With(Host)),
        HasSubstr("2: this launch passes one buffer as 'in' and as 'out'"));
  for (std::string Host :
       {"float *r = p; p = q; q = r; run(p, q);", "run(p, *(float **)q);"})
    EXPECT_THAT(ported(proposeBypass, With(Host)).Change.Doubt,
                HasSubstr("not shown that 'in' is apart from 'out'"));
  EXPECT_THAT(refusal(proposeBypass, With("if (*p) q = p; run(p, q);")),
              HasSubstr("2: this launch may pass one buffer"));
}

TEST(Bypass, BelievesRestrict) {
  EXPECT_EQ(
      ported(
          proposeBypass,
          "enum { N = 5000 };\n__global__ void k(const float *__restrict__ in, "
          "float *out, int n) { int t = threadIdx.x; float v;" +
              table("in[i]") +
              "out[t] = v; } void run(float **p) { k<<<1, 64>>>(p[0], p[1], "
              "2); }")
          .Change.Doubt,
      "");
}

TEST(Bypass, KeepsAFillThatMovesItsSource) {
  std::string Text = bypassed(
      "__shared__ float a[N]; int at = 0;\n"
      "{ at = n; for (int i = t; i < N; i += 64) a[i] = in[at + i]; }\n"
      "__syncthreads(); v = a[t];\nfor (at = 0; at < 2; at++) v += at;");
  EXPECT_THAT(Text, HasSubstr("*a = in + n;"));
}

TEST(Bypass, RefusesAFillThatSetsAVariableOutsideALoop) {
  EXPECT_THAT(whyCopied("__shared__ float a[N]; int at;\n"
                        "a[t] = in[t + (at = n)]; __syncthreads(); v = a[t];"
                        "for (at = 0; at < 2; at++) v += at;"),
              HasSubstr("6: the statement that fills 'a' does something else"));
}

} // namespace
} // namespace smfit
