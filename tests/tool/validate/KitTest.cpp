#include "StandInToolkit.h"
#include "tool/system/Process.h"
#include "tool/validate/SavedResults.h"
#include "tool/validate/Validate.h"
#include "transforms/support/InputError.h"

namespace smfit {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

class Kit : public testing::Test {
protected:
  Variant with(const std::string &Program) const {
    return {Project.root(), {{Project.path("main.cu"), Program}}};
  }

  ProcessResult run(const std::string &Results, const std::string &Gpu,
                    bool OldToolkit = false) {
    auto Environment = Toolkit.environment(Gpu);
    Environment["OLD_TOOLKIT"] = OldToolkit ? "yes" : "";
    return runProcess(
        {.Arguments = {"sh", Folder / "run.sh", Away.path(Results)},
         .Environment = Environment});
  }

  Validation judge(const std::vector<std::string> &Names) const {
    std::vector<fs::path> Results;
    Results.reserve(Names.size());
    for (const std::string &Name : Names)
      Results.emplace_back(Away.path(Name));
    return judgeResults(Request, Results);
  }

  StandInToolkit Toolkit;
  TestProject Project{
      {{"Makefile", StandInMakefile}, {"main.cu", "echo 42 # TOO_LARGE\n"}}};
  TestProject Away;
  fs::path Folder = Away.path("it's a \"$kit\"");
  ValidationRequest Request = {.Original = {Project.root()},
                               .Ported = with("echo 42 # retiled\n"),
                               .Target = 13,
                               .Runs = {"./app"}};
};

TEST_F(Kit, TheReferenceStandsInWhereTheOriginalDoesNotBuild) {
  Request.Reference = with("echo 42 # spilled\n");
  writeKit(Request, Folder);
  EXPECT_THAT(run("old", "13", true).Errors,
              HasSubstr("ported is compared with the reference"));
  Validation Alone = judge({"old"});
  EXPECT_EQ(Alone.Outcome, Verdict::Same);
  EXPECT_EQ(Alone.Links.at(0).Baseline, Role::Reference);
  EXPECT_THAT(Alone.Launches, ElementsAre(Pair("heat", 1)));
  EXPECT_THAT(Alone.Notes.at(0), HasSubstr("too much shared data"));
  EXPECT_THAT(Alone.Notes.at(0), Not(HasSubstr("chatter")));

  // Another kit, whose port is this one's reference, closes the chain.
  ValidationRequest Plain = Request;
  Plain.Ported = *Plain.Reference;
  Folder = Away.path("plain");
  writeKit(Plain, Folder);
  EXPECT_FALSE(fs::exists(Folder / "reference"));
  run("new", "90");
  Validation Joined = judge({"old", "new"});
  EXPECT_EQ(Joined.Outcome, Verdict::Same);
  EXPECT_EQ(Joined.Links.at(1).Subject, Role::Reference);
  EXPECT_THAT(Joined.Notes, Not(Contains(HasSubstr("analysis alone"))));
  Request.Reference.reset();
  EXPECT_EQ(judge({"old", "new"}).Links.size(), 2U);

  // A port that has fallen back to the reference is found as the port.
  EXPECT_EQ(
      judgeResults(Plain, std::vector<fs::path>{Away.path("new")}).Outcome,
      Verdict::Same);

  Request.Ported = with("echo 42 # retiled again\n");
  EXPECT_THAT([&] { judge({"old", "new"}); },
              throwsWith<InputError>("'main.cu' of the ported tree differs"));
}

TEST_F(Kit, FlagsAreSwappedExceptForAPortOnTheTargetItself) {
  Project.write("main.cu", "echo \"$FLAGS\"\n");
  Request.Ported = with("echo \"$FLAGS\" # retiled\n");
  writeKit(Request, Folder);
  run("new", "90");
  run("old", "13");
  std::string Original = Away.read("new/original/1/1/stdout"),
              Ported = Away.read("new/ported/1/1/stdout");
  EXPECT_THAT(Original, HasSubstr("-O2 -o app main.cu --cudart=shared "
                                  "-arch=sm_90 --pre-include"));
  EXPECT_THAT(Original, Not(HasSubstr("SMFIT_ARCH")));
  EXPECT_THAT(Ported, HasSubstr("-DSMFIT_ARCH=130"));
  EXPECT_THAT(Ported, Not(HasSubstr("sm_13")));
  EXPECT_EQ(Away.read("old/ported/1/1/stdout"),
            "-gencode arch=compute_13,code=sm_13 -O2 -o app main.cu "
            "--cudart=shared\n");
}

TEST_F(Kit, StaleCopiesAreMadeAgainAfterTheKitHasLostItsTimesAndModes) {
  Project.write("Makefile", StandInMakefile + "main.cu: main.cpp\n\t./copy\n");
  Project.writeScript("copy", "cp '" + Project.path("main.cpp") + "' main.cu");
  Project.write("main.cpp", "echo 1\n");
  Project.write("main.cu", "echo 1\n");
  Project.writeScript("app", "echo 1\n");
  for (const char *Name : {"main.cpp", "main.cu", "app"})
    fs::last_write_time(Project.path(Name), fs::file_time_type::clock::now() -
                                                std::chrono::hours(1));
  Project.write("main.cu", "echo 1\n");
  fs::last_write_time(Project.path("main.cu"),
                      fs::file_time_type::clock::now() -
                          std::chrono::minutes(1));
  Request.Ported = {Project.root(), {{Project.path("main.cpp"), "echo 2\n"}}};
  writeKit(Request, Folder);
  fs::permissions(Folder / "ported/copy", fs::perms::owner_read);
  writeFile(Folder / "ported/main.cu", "echo 1\n");
  run("results", "90");
  EXPECT_THAT(judge({"results"}).reason(), HasSubstr("'1' became '2'"));
}

TEST_F(Kit, AFailedBuildShowsTheLinesThatMatter) {
  Request.Build = R"(for n in 1 2 3 4 5 6 7; do
      echo "checking for $n... not found"; echo "nvcc -Werror -c errors$n.cu"
    done; echo 'ld: cannot find -lfft'; seq 9; exit 1)";
  writeKit(Request, Folder);
  std::string There = run("results", "90").Errors;
  for (const std::string &Shown : {There, judge({"results"}).Notes.at(0)})
    EXPECT_THAT(Shown, testing::AllOf(HasSubstr("cannot find -lfft"),
                                      Not(HasSubstr("checking")),
                                      Not(HasSubstr("errors1"))));
}

TEST_F(Kit, NoReferenceStandsInForAnOriginalThatWritesTooMuch) {
  Project.write("main.cu", "echo 42; seq 200000\n");
  Request.Reference = with("echo 42 # spilled\n");
  Request.OutputLimit = 1;
  writeKit(Request, Folder);
  EXPECT_THAT(run("results", "90").Errors, HasSubstr("more than 1 MB"));
  EXPECT_EQ(fs::file_size(Away.path("results/original/1/1/stdout")), 65536U);
  Validation Result = judge({"results"});
  EXPECT_EQ(Result.Outcome, Verdict::Inconclusive);
  EXPECT_THAT(
      Result.reason(),
      HasSubstr("the original was stopped, as it wrote more than 1 MB"));
}

TEST_F(Kit, TheOutputLimitHoldsForBuildsAndIsRaisedOnTheSpot) {
  Request.Build = "make && seq 200000";
  Request.OutputLimit = 1;
  writeKit(Request, Folder);
  run("low", "90");
  EXPECT_THAT(judge({"low"}).reason(), HasSubstr("more than 1 MB"));
  auto Environment = Toolkit.environment("90");
  Environment["SMFIT_OUTPUT_LIMIT"] = "2";
  runProcess({.Arguments = {"sh", Folder / "run.sh", Away.path("high")},
              .Environment = Environment});
  EXPECT_EQ(judge({"high"}).Outcome, Verdict::Same);
}

TEST_F(Kit, AnEditedKitDoesNotRun) {
  writeKit(Request, Folder);
  writeFile(Folder / "ported/main.cu", "echo 42 # mended\n");
  ProcessResult Ran = run("results", "90");
  EXPECT_EQ(Ran.Status, 2);
  EXPECT_THAT(Ran.Errors, HasSubstr("ported/main.cu was changed"));
}

TEST_F(Kit, UnfinishedAndForeignResultsAreRefused) {
  writeKit(Request, Folder);
  EXPECT_THAT([&] { writeKit(Request, Folder); },
              throwsWith<InputError>("not an empty folder"));
  auto Judge = [&] { judge({"results"}); };
  EXPECT_THAT(Judge, throwsWith<InputError>("does not exist"));
  Away.write("results/smfit-results.json", readFile(Folder / "smfit-kit.json"));
  EXPECT_THAT(Judge, throwsWith<InputError>("did not finish"));
  Away.write("results/smfit-results.json", R"({"format": 2})");
  EXPECT_THAT(Judge, throwsWith<InputError>("has format 2"));
  Away.write("results/smfit-results.json", R"({"format": 1})");
  EXPECT_THAT(Judge, throwsWith<InputError>("damaged"));
}

TEST_F(Kit, AValidatorBuildsTheOriginalOnce) {
  std::map<std::string, std::string> Environment = Toolkit.environment("90");
  Environment.erase("PATH");
  Environment["SMFIT_NVCC"] = Toolkit.nvcc();
  for (const auto &[Name, Value] : Environment)
    setenv(Name.c_str(), Value.c_str(), 1);
  Validator Here;
  EXPECT_EQ(Here.onGpu(Request).Outcome, Verdict::Same);
  Request.Ported = with("echo 43\n");
  EXPECT_EQ(Here.onGpu(Request).Outcome, Verdict::Different);
  EXPECT_EQ(Toolkit.compilations(), 3U);
  for (const auto &[Name, Value] : Environment)
    unsetenv(Name.c_str());
}

} // namespace
} // namespace smfit
