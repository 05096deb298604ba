// A source is ported alike however it is stored.

#include "Smfit.h"

namespace smfit {
namespace {

using testing::HasSubstr;

ProcessResult apply(const TestProject &Project, const std::string &Rewrite,
                    const std::string &Folder = ".") {
  return smfit(Project, {"port", Folder, "--target", "sm_13", "--rewrite",
                         Rewrite, "--format", "json", "--apply"});
}

std::string withReturns(std::string Text) {
  std::ranges::replace(Text, '\n', '\r');
  return Text;
}

TEST(SourceForms, CarriageReturnsAloneGiveTheSamePort) {
  for (const auto &[Name, Rewrite] : {std::pair("heat", "spill"),
                                      {"phases", "split"},
                                      {"tables", "strip-mine"},
                                      {"legacy", "polyfill"}}) {
    std::string File = std::string(Name) + ".cu";
    TestProject Clean(fixture(Name)), Old(fixture(Name));
    Old.write(File, withReturns(Old.read(File)));
    ProcessResult Expected = apply(Clean, Rewrite),
                  Result = apply(Old, Rewrite);
    ASSERT_NE(Clean.read(File), fixture(Name).at(File));
    EXPECT_EQ(Old.read(File), withReturns(Clean.read(File)));
    for (const char *Member : {"rewrites", "refusals", "findings"})
      EXPECT_EQ(jsonAt(Result, Member), jsonAt(Expected, Member)) << Name;
  }
}

TEST(SourceForms, MixedLineEndsStayAsTheyAre) {
  TestProject Project(fixture("heat"));
  const std::string Top = "// one\r// two\r\r\n// three\n";
  Project.write("heat.cu", Top + withReturns(Project.read("heat.cu")) + "\n");
  EXPECT_EQ(apply(Project, "spill").Status, 0);
  EXPECT_THAT(Project.read("heat.cu"),
              testing::AllOf(testing::StartsWith(Top),
                             testing::EndsWith("}\r\n"),
                             HasSubstr("\r#include \"smfit_spill.h\"\r")));
}

/// Builds src/heat.cu through \p Link, and ports it.
class Linked : public TestProject {
public:
  explicit Linked(const fs::path &Link, const std::string &Flags = "")
      : TestProject({{"src/heat.cu", fixture("heat").at("heat.cu")},
                     {"Makefile", "all:\n\tnvcc -arch=sm_13 " + Flags +
                                      " -o heat " + Link.string() + "\n"}}) {
    fs::create_directories((root() / Link).parent_path());
    fs::create_symlink((root() / "src/heat.cu")
                           .lexically_relative((root() / Link).parent_path()),
                       root() / Link);
    ProcessResult Result = apply(*this, "spill");
    EXPECT_EQ(jsonAt(Result, "rewrites/0/evidence"), "proved") << Result.Output;
    EXPECT_TRUE(fs::is_symlink(root() / Link));
  }

  std::string printed() const {
    ProcessResult Run = smfit(*this, {"emulate", "--target", "sm_13", "--",
                                      "sh", "-c", "make -s && ./heat"});
    return Run.Output + Run.Errors;
  }
};

TEST(SourceForms, OneHeaderServesALinkInASiblingFolder) {
  Linked Project("app/heat.cu");
  EXPECT_THAT(Project.read("src/heat.cu"),
              HasSubstr("\"../src/smfit_spill.h\""));
  EXPECT_FALSE(fs::exists(Project.path("app/smfit_spill.h")));
  EXPECT_EQ(Project.printed(), fixture("heat").at("expected.txt"));
}

TEST(SourceForms, ALinkAtAnotherDepthGetsAHeaderOfItsOwn) {
  Linked Project("apps/one/main.cu");
  EXPECT_EQ(Project.read("apps/one/smfit_spill.h"),
            Project.read("src/smfit_spill.h"));
  EXPECT_EQ(Project.printed(), fixture("heat").at("expected.txt"));
}

TEST(SourceForms, ALinkNeedsNothingIfTheBuildSearchesTheFilesFolder) {
  Linked Project("apps/one/main.cu", "-Isrc");
  EXPECT_THAT(Project.read("src/heat.cu"), HasSubstr("\"smfit_spill.h\""));
  EXPECT_FALSE(fs::exists(Project.path("apps/one/smfit_spill.h")));
}

TEST(SourceForms, NothingIsWrittenBesideALinkOutsideTheProject) {
  TestProject Folder(
      {{"project/heat.cu", fixture("heat").at("heat.cu")},
       {"project/main.cu", "#include \"../outside/heat.cuh\"\n"},
       {"project/Makefile", "all:\n\tnvcc -arch=sm_13 main.cu\n"}});
  fs::create_directory(Folder.path("outside"));
  fs::create_symlink("../project/heat.cu", Folder.path("outside/heat.cuh"));
  TestFiles Before = Folder.snapshot();
  EXPECT_THAT(apply(Folder, "spill", "project").Output,
              HasSubstr("through a link outside the project's folder"));
  EXPECT_EQ(Folder.snapshot(), Before);
}

} // namespace
} // namespace smfit
