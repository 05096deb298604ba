// What the code computes is tested by the random kernels of `loads`.

#include "Ported.h"
#include "transforms/rewrites/Launch.h"

namespace smfit {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Candidates proposePauses(const KernelSource &Source) {
  Candidates All = proposeOverlappedHalves(Source);
  if (All.empty())
    throw Refusal{Source.where(), "no pause"};
  return All;
}

std::string withBody(const std::string &Body) {
  return "#define BOTH(a, b) a; b\n"
         "#ifdef LOUD\n#define SHOW(x) g[0] = x\n#else\n#define "
         "SHOW(x)\n#endif\n"
         "__global__ void k(float *g, int n) {\n"
         "  const int t = threadIdx.x; float best = 0; int rounds = 0;\n  " +
         Body +
         "\n  g[t] = best * 2 + rounds;\n}\n"
         "int main(int c, char **) { k<<<2, 1024>>>(0, c); }\n";
}

/// A loop with \p Use behind a guarded load of `y`.
std::string scan(const std::string &Use = "best += y * y;",
                 const std::string &Before = "") {
  return "for (int i = 0; i < n; i += 1024) { " + Before +
         " if (i + t < n) { const float y = g[i + t]; " + Use + " } }";
}

TEST(HalvePauses, EndATurnBetweenALoadAndItsUse) {
  Ported Result = ported(proposePauses, withBody(scan()));
  EXPECT_EQ(Result.Change.Doubt, "");
  EXPECT_THAT(Result.text(),
              ContainsRegex("y_pair\\[smfit_turn\\] = y;\n *\\}\n *"
                            "SMFIT_EACH_THREAD \\{[^}]*best \\+= y \\* y;"));
}

TEST(HalvePauses, KeepALoopBehindTheReturnThatGuardsIt) {
  EXPECT_THAT(ported(proposePauses,
                     withBody("if (n == 0) return; for (int i = 0; i < 9; i += "
                              "n) if (t) { float y = *g; best += y; }"))
                  .text(),
              ContainsRegex("any\\(\\)\\) return;\n *for \\(int i"));
}

TEST(HalvePauses, StandOnlyInPlainLoops) {
  for (const std::string &Body :
       {scan("best += y; if (y > 1) break;"), scan("best += __any(y > 0);"),
        scan("best += *(volatile float *)g;"), scan("atomicExch(g, y);"),
        scan("for (int j = 0; j < n; j++) best += y;"),
        scan("int a = 1, b = 2, c = 3, d = 4, e = 5; best += y;"),
        "for (int j = 0; j < n; j++) " + scan(),
        std::string(
            "for (int i = t; i < n; i++) { float y = g[i]; best += y; }")})
    EXPECT_THAT(refusal(proposePauses, withBody(Body)), HasSubstr("no pause"))
        << Body;
}

TEST(HalvePauses, PartNoProductFromItsSum) {
  for (const std::string &Body :
       {scan("const float p = y * y; best += p;"),
        scan("best = y * y; rounds += n; best += y;"),
        scan() + "best *= 3; rounds = n; best += 1;",
        scan("best += y + w;", "const float w = best * 3;"),
        "const float w = __fdividef(g[0], 3);" + scan("best += y + w;")})
    EXPECT_THAT(refusal(proposePauses, withBody(Body)), HasSubstr("no pause"))
        << Body;
}

TEST(HalvePauses, AreLeftOutWhereTheLoopCannotBeTakenApart) {
  for (const std::string &Body :
       {"BOTH(rounds++, " + scan("best += y;", "rounds++;") + ")",
        "\n#ifndef FAST\n" + scan() + "\n#endif\n",
        scan("\n#ifdef ONLY\nif (y > 0)\n#endif\nbest += y;"),
        scan("best += y; SHOW(t);")}) {
    EXPECT_THAT(refusal(proposePauses, withBody(Body)), HasSubstr("no pause"))
        << Body;
    EXPECT_EQ(refusal(proposeHalvedBlock, withBody(Body)), "accepted") << Body;
  }
}

} // namespace
} // namespace smfit
