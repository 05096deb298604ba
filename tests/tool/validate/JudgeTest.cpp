#include "tool/validate/Judge.h"

#include "TestProject.h"
#include "transforms/support/InputError.h"

namespace smfit {
namespace {

using enum Role;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const std::string Heat = "launch\t_Z4heatIfEvPT_i\t2.5\n";

class Judge : public testing::Test {
protected:
  RunResult run(const std::string &Output, const std::string &Lines) {
    std::string Name = std::to_string(++Runs);
    Folder.write(Name + ".out", Output);
    Folder.write(Name + ".rec", "smfit-record\t1\n" + Lines);
    RunResult Run = {.Output = Folder.path(Name + ".out")};
    readRecord(Folder.path(Name + ".rec"), Run.Seen);
    return Run;
  }

  Trial trial(const std::string &Output, const std::string &Lines = Heat) {
    return {.Runs = {run(Output, Lines)}};
  }

  static Session on(const std::string &Machine, std::map<Role, Trial> Trials) {
    return {.Kit = {.Runs = {"./app"}},
            .Machine = Machine,
            .Trials = std::move(Trials)};
  }

  static Validation judge(const std::vector<Session> &Sessions) {
    return judgeSessions(Sessions);
  }

  static Validation pair(const Trial &Before, const Trial &After) {
    return judge({on("new", {{Original, Before}, {Ported, After}})});
  }

  TestProject Folder;
  unsigned Runs = 0;
  Trial Unbuilt = {.BuildFailure = "exits with status 2"};
};

TEST_F(Judge, KernelsAreMatchedByNameAndTheirLaunchesAreNotCompared) {
  std::string Passes = "launch\t_Z4heatIfEvPT_iPc\t1000\n";
  Validation Result =
      pair(trial("1\n"), trial("1\n", "kernel\t_Z4idlev\nlater\tkind\n" +
                                          Passes + Passes + "launch\t_Z4cut"));
  EXPECT_EQ(Result.Outcome, Verdict::Same);
  EXPECT_THAT(Result.Launches, ElementsAre(Pair("heat<float>", 2)));
  EXPECT_THAT(Result.NotLaunched, ElementsAre("idle"));
  EXPECT_EQ(Result.Links[0].SubjectKernels["heat<float>"].Milliseconds, 2);
}

TEST_F(Judge, ARecordOfALaterReleaseIsRefused) {
  Folder.write("new.rec", "smfit-record\t2\n");
  Record Seen;
  EXPECT_THAT([&] { readRecord(Folder.path("new.rec"), Seen); },
              throwsWith<InputError>("this version"));
}

TEST_F(Judge, CopiesShowWhatIsNotPrinted) {
  Trial Before = trial("ok\n", Heat + "copy\t8\taa\ncopy\t8\tbb\n");
  Trial Swapped = trial("ok\n", Heat + "copy\t8\tbb\ncopy\t8\taa\n");
  EXPECT_THAT(pair(Before, Swapped).reason(), HasSubstr("2 of 2 hold other"));
  EXPECT_EQ(pair(Before, trial("ok\n", Heat + "copy\t16\tcc\n")).Outcome,
            Verdict::Inconclusive);

  Session Tolerant = on("new", {{Original, Before}, {Ported, Swapped}});
  Tolerant.Kit.Tolerance = 1e-6;
  Validation Result = judge({Tolerant});
  EXPECT_EQ(Result.Outcome, Verdict::Same);
  EXPECT_THAT(Result.Links[0].Found.LeftOut, Contains(HasSubstr("digests")));
}

TEST_F(Judge, ACopyThatVariesDisplacesNoOtherAmongProcesses) {
  auto Copying = [&](const std::string &Digests) {
    std::string Lines = Heat;
    for (char Each : Digests)
      Lines += std::string("copy\t8\t") + Each + "\n";
    RunResult Run = run("ok\n", Lines);
    Run.Seen.Processes = 2;
    return Run;
  };
  Trial Before{.Runs = {Copying("mnx")}, .Repeats = {Copying("mny")}};
  EXPECT_EQ(pair(Before, {.Runs = {Copying("amn")}}).Outcome, Verdict::Same);
  Before.Repeats = {Copying("amn")};
  EXPECT_THAT(pair(Before, {.Runs = {Copying("mxy")}}).reason(),
              HasSubstr("1 of 3 hold other"));
}

TEST_F(Judge, ARepeatedTimingIsExcusedOnlyByIdenticalCopies) {
  std::string Copy = Heat + "copy\t8\taa\n";
  EXPECT_EQ(pair(trial("3 ms\n", Copy), trial("4 ms\n", Copy)).Outcome,
            Verdict::Same);
  EXPECT_EQ(pair(trial("n 1\n3 ms\n"), trial("n 1\n4 ms\n")).Outcome,
            Verdict::Inconclusive);
}

TEST_F(Judge, ResultsThatVaryByThemselvesProveNothing) {
  Trial Random = trial("n 64\nsum 17\n", Heat + "copy\t8\taa\n");
  Random.Repeats = {run("n 64\nsum 95\n", Heat + "copy\t8\tbb\n")};
  Validation Result =
      pair(Random, trial("n 64\nsum 0\n", Heat + "copy\t8\tcc\n"));
  EXPECT_EQ(Result.Outcome, Verdict::Inconclusive);
  EXPECT_THAT(Result.reason(), HasSubstr("vary from run to run"));
  EXPECT_THAT(pair(trial(""), trial("")).reason(),
              HasSubstr("nothing is left"));
}

TEST_F(Judge, AFailureCountsAgainstThePortOnlyWhereTheBaselineWorks) {
  EXPECT_EQ(pair(trial("1\n"), Unbuilt).Outcome, Verdict::Different);
  EXPECT_EQ(pair(Unbuilt, trial("1\n")).Outcome, Verdict::Inconclusive);
  std::string Failed = "failed\t_Z1kv\tinvalid configuration\n";
  Trial Partly = trial("1\n", Heat + Failed);
  EXPECT_EQ(pair(trial("1\n"), Partly).Outcome, Verdict::Different);
  EXPECT_EQ(pair(Partly, trial("2\n")).Outcome, Verdict::Inconclusive);
  EXPECT_EQ(pair(Partly, Partly).Outcome, Verdict::Same);
  EXPECT_EQ(pair(trial("0\n", Failed), trial("0\n", Failed)).Outcome,
            Verdict::Inconclusive);
  EXPECT_EQ(pair(trial("1\n"), trial("", "unsupported\tcufft\n")).Outcome,
            Verdict::Inconclusive);
}

TEST_F(Judge, OnlyANewSanitizerFaultIsADifference) {
  auto Faulty = [&](const std::string &Faults) {
    return trial("1\n", Heat + Faults);
  };
  Trial Before = Faulty("fault\trace\t_Z1kILi32EEvv\ta.cu:5\t\n");
  std::string Moved = "fault\trace\t_Z1kILi16EEvv\ta.cu:7\t\n";
  EXPECT_EQ(pair(Before, Faulty(Moved)).Outcome, Verdict::Same);
  EXPECT_THAT(
      pair(Before, Faulty(Moved + "fault\tout-of-bounds\t_Z1kv\ta.cu:9\t\n"))
          .reason(),
      HasSubstr("out-of-bounds in k at a.cu:9"));
}

TEST_F(Judge, TheReferenceLinksTwoMachines) {
  Session Old = on("old", {{Original, Unbuilt},
                           {Reference, trial("1.1\n")},
                           {Ported, trial("1.1\n")}});
  auto New = [&](const std::string &Output) {
    return on("new", {{Original, trial("1.0\n")}, {Reference, trial(Output)}});
  };
  Validation Alone = judge({Old}), Joined = judge({Old, New("1.0\n")});
  EXPECT_EQ(Alone.Outcome, Verdict::Same);
  EXPECT_THAT(Alone.Notes, Contains(HasSubstr("analysis alone")));
  EXPECT_EQ(Joined.Outcome, Verdict::Same);
  EXPECT_THAT(Joined.Notes, ElementsAre(HasSubstr("original does not build")));
  EXPECT_EQ(judge({Old, New("2.0\n")}).Outcome, Verdict::Different);
  EXPECT_EQ(judge({New("1.0\n")}).Outcome, Verdict::Inconclusive);
}

TEST_F(Judge, DifferentGpusAreComparedOnlyUnderATolerance) {
  Session New =
      on("new", {{Original, trial("1.0\n")}, {Ported, trial("1.0\n")}});
  Session Old = on("old", {{Original, Unbuilt}, {Ported, trial("1.01\n")}});
  EXPECT_THAT(judge({New, Old}).Notes, Contains(HasSubstr("--tolerance")));
  Old.Kit.Tolerance = 0.1;
  EXPECT_EQ(judge({New, Old}).Links.at(1).Found.verdict(), Verdict::Same);
  Old.Kit.Tolerance = 0.001;
  EXPECT_EQ(judge({New, Old}).Outcome, Verdict::Different);
}

} // namespace
} // namespace smfit
