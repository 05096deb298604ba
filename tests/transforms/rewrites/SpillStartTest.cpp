// What the code computes is tested by the random kernels of `halos`.

#include "Ported.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string portOf(const std::string &Body, const std::string &Top = "",
                   const std::string &Launch = "k<<<4, 256>>>(p);") {
  return ported(proposeTailSpill,
                Top +
                    "\n__global__ void k(int *p) {\n"
                    "  __shared__ int a[16][256];\n"
                    "  const int t = threadIdx.x;\n  a[p[t]][t]++;\n  " +
                    Body + "\n}\nvoid run(int *p, int n) {\n" + Launch +
                    "\n}\n")
      .text();
}

TEST(SpillStart, MarksTheUsesThatStayBelowTheBorder) {
  EXPECT_THAT(
      portOf("a[14][t] = a[15][t]; a[15][t % 192]++; a[15][t % 193]--;"
             "const int row = t >> 5; p[0] = a[row + 7][t] + a[row + 8][t];"
             "a[0][t] = sizeof a[0];"),
      AllOf(HasSubstr("#include \"smfit_start.h\""),
            HasSubstr("const smfit::DividedWithStart<int[16][256], 16128, "
                      "char[16][256][4]> a(smfit_spill, 0, true);"),
            HasSubstr("a.write[p[t]][t]++;"),
            HasSubstr("a.start.write[14][t] = a[15][t];"),
            HasSubstr("a.start.write[15][t % 192]++; a.write[15][t % 193]--;"),
            HasSubstr("a.start[row + 7][t] + a[row + 8][t];"),
            HasSubstr("a.start.write[0][t] = sizeof (int[256]);")));
}

TEST(SpillStart, HasTheLauncherTestTheBlock) {
  std::string Read = "p[t] = a[14][t];";
  EXPECT_THAT(
      portOf(Read, "", "k<<<4, 256>>>(p); k<<<4, dim3(8, 2)>>>(p);"),
      AllOf(HasSubstr("a.start[14][t]"),
            HasSubstr("{smfit_block.x <= 256 && smfit_block.y <= 2 && "
                      "smfit_block.z <= 1 ? smfit::tailBytes(sizeof("
                      "int[16][256]), 16128) : sizeof(int[16][256])}")));
  for (const char *Launch : {"k<<<4, 512>>>(p);", "k<<<4, n>>>(p);",
                             "#define GO(f) f<<<4, 256>>>(p)\nGO(k);"})
    EXPECT_THAT(portOf(Read, "", Launch), HasSubstr("= a[14][t]")) << Launch;
}

TEST(SpillStart, HasTheKernelTestTheConstantsOfItsSubscripts) {
  EXPECT_THAT(portOf("p[t] = STEPS * a[ROW + OFF + Last][t * Step];",
                     "#define ROW (1 << 1)\n#define OFF -1\n#define STEPS 4\n"
                     "enum { First, Last };\nconst int Step = 1;"),
              HasSubstr("a(smfit_spill, 0, (~Last) == ~1 && (~OFF) == ~-1 && "
                        "(~ROW) == ~2 && (~Step) == ~1);"));
}

TEST(SpillStart, FollowsNothingElse) {
  const std::string Top = R"(#define SUM 1 + 2
#define AT(i) i
#define NOTHING
#ifdef MOVING
#define EACH for (int i = 0; i < 16; i++)
#else
#define EACH
#endif
#define OWN later
typedef float Real;
namespace tuned { const int Row = 3; }
__device__ int row() { return 0; })";
  for (const char *Body :
       {"*p = a[2 * SUM][t];", "*p = a[AT(1)][t];", "*p = a[1 NOTHING][t];",
        "*p = a[sizeof(Real)][t];", "*p = a[tuned::Row][t];",
        "*p = a[row()][t];", "const int i = 0; EACH *p = a[i][t];",
        "int i = 0; *p = a[i][t];", "using namespace tuned; *p = a[Row][t];",
        "const int later = 1; *p = a[OWN][t];",
        "*p = a[(unsigned)(t - 300) % 16][t];",
        "*p = a[(unsigned char)(0 - t) / 16][t];",
        "const uint3 threadIdx = {900}; *p = a[14][threadIdx.x];",
        "\n#ifdef MORE\n*p = 1;\n#endif\n*p = a[0][t];"})
    EXPECT_THAT(portOf(Body, Top),
                AllOf(HasSubstr("smfit::Divided<"), Not(HasSubstr("start"))))
        << Body;
  EXPECT_THAT(portOf("*p = a[0][t];", "#define start 5"),
              HasSubstr("smfit::Divided<"));
}

} // namespace
} // namespace smfit
