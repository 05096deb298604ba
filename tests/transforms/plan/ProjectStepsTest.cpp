#include "Analysed.h"
#include "transforms/plan/Planner.h"
#include "transforms/support/Guard.h"

namespace smfit {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;

/// As the supervisor is after a crash in one kind of rewrite.
class AfterACrash : public Guard {
public:
  explicit AfterACrash(Rewrite In) : In(In) {}

  std::optional<std::string> run(const std::string &Name,
                                 const std::function<void()> &Work) override {
    if (Name.starts_with(rewriteName(In)))
      return "it crashed";
    Work();
    return std::nullopt;
  }
  void nextFile() override {}

private:
  Rewrite In;
};

TEST(ProjectSteps, ACrashCostsThatRewriteAlone) {
  TestProject Project(TestFiles{{"main.cu", R"(
__global__ void add(float *p) { atomicAdd(p, 1.0f); }
__global__ void table(int *p) { __shared__ int a[5000]; p[0] = a[p[1]]++; }
void run(float *p) { add<<<1, 64>>>(p); }
void run(int *p) { table<<<1, 64>>>(p); })"}});
  Analysis Plain = analyse(Project);
  const std::set<Rewrite> All = {Rewrite::Spill, Rewrite::Polyfill,
                                 Rewrite::CheckLaunch};
  for (Rewrite Crashed : {Rewrite::Polyfill, Rewrite::CheckLaunch}) {
    AfterACrash Watch(Crashed);
    AnalysisSettings Settings = Plain.settings();
    Settings.Watch = &Watch;
    Plan Chosen = Planner(Analysis(Plain.sources(), Plain.commands(), Settings))
                      .plan({All})
                      .Chosen;
    for (Rewrite Each : All)
      EXPECT_EQ(std::ranges::count(Chosen.Steps, Each, &Step::Kind),
                Each != Crashed)
          << rewriteName(Each) << " after " << rewriteName(Crashed);
    EXPECT_THAT(Chosen.Refusals,
                Contains(AllOf(Field(&Refused::Kind, Crashed),
                               Field(&Refused::Reason, "it crashed"))));
  }
}

} // namespace
} // namespace smfit
