// What the code computes is tested by the random kernels of `halos`.

#include "Ported.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Pieces {
  std::string Top = "#define T 256\n";
  std::string Body = "a[p[t]][t]++; p[t] = a[3][t];";
  std::string Launch = "k<<<4, T>>>(p);";
};

std::string portOf(const Pieces &With) {
  return ported(proposeTailSpill,
                With.Top +
                    "__global__ void k(int *p) {\n"
                    "  __shared__ int a[16][256];\n"
                    "  const int t = threadIdx.x % 512 + T - T;\n  " +
                    With.Body + "\n}\nvoid run(int *p, int n) {\n" +
                    With.Launch + "\n}\n")
      .text();
}

TEST(SpillStart, MarksTheUsesThatStayBelowTheBorder) {
  EXPECT_THAT(
      portOf({.Body = "a[14][t] = a[15][t]; if (t < 192) a[15][t]++;"
                      "if (t < 193) a[15][t]--; p[0] = a[p[t]][0];"
                      "a[0][t] = sizeof a[0];"}),
      AllOf(HasSubstr("#include \"smfit_start.h\""),
            HasSubstr("const smfit::DividedWithStart<int[16][256], 16128, "
                      "16384, (T == 256)> a(smfit_spill, 0);"),
            HasSubstr("a.start().write[14][t] = a[15][t];"),
            HasSubstr("(t < 192) a.start().write[15][t]++;"),
            HasSubstr("(t < 193) a.write[15][t]--; p[0] = a[p[t]][0];"),
            HasSubstr("a.start().write[0][t] = sizeof (int[256]);")));
}

TEST(SpillStart, TakesEveryLaunchIntoAccount) {
  Pieces Row{.Body = "a[p[t]][0]++; p[t] = a[14][t];"};
  EXPECT_THAT(portOf(Row), HasSubstr("a.start()[14][t]"));
  for (const char *More : {"k<<<4, 2 * T>>>(p);", "k<<<4, n>>>(p);"})
    EXPECT_THAT(portOf({.Body = Row.Body, .Launch = Row.Launch + More}),
                HasSubstr("= a[14][t]"))
        << More;
}

TEST(SpillStart, MarksNothingWhereAnotherBuildCouldUndoTheProof) {
  const Pieces Plain;
  for (const Pieces &Each : std::vector<Pieces>{
           {.Top = Plain.Top + "#define WIDTH 256\n",
            .Launch = "k<<<4, WIDTH>>>(p);"},
           {.Top = Plain.Top + "namespace tuned { const int Row = 3; }\n",
            .Body = "a[p[t]][t]++; p[t] = a[tuned::Row][t];"},
           {.Top = Plain.Top + "#ifdef UP\n#define ROW(i) (15 - i)\n#else\n"
                               "#define ROW(i) i\n#endif\n",
            .Body = "a[p[t]][t]++; p[t] = a[ROW(0)][t];"},
           {.Top = Plain.Top + "__device__ int row() {\n#ifdef UP\n"
                               "return 15;\n#endif\nreturn 0; }\n",
            .Body = "a[p[t]][t]++; p[t] = a[row()][t];"},
           {.Top = Plain.Top + "const int Row = 3;\n",
            .Body = "p[0] = a[Row][t]; { int Row = *p; a[Row][t]++; }"},
           {.Launch = "dim3 block(T);\n#ifdef WIDE\nblock.x *= 2;\n#endif\n"
                      "k<<<4, block>>>(p);"}})
    EXPECT_THAT(portOf(Each),
                AllOf(HasSubstr("smfit::Divided<"), Not(HasSubstr("start"))));
  EXPECT_THAT(portOf({.Launch = "#ifdef LOUD\nconst int every = 5;\n#endif\n" +
                                Plain.Launch}),
              HasSubstr("a.start()[3][t]"));
}

} // namespace
} // namespace smfit
