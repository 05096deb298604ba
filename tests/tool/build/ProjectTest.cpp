#include "tool/build/Project.h"
#include "TestProject.h"
#include "transforms/support/InputError.h"

namespace smfit {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using Macros = std::vector<MacroOption>;

Project load(const fs::path &Path, const FileContents &Changes = {},
             const Toolkit *Release = nullptr) {
  return loadProject({&Path, 1}, {}, Changes, Release);
}

std::vector<std::string> unitsOf(const Project &Loaded) {
  std::vector<std::string> Units;
  Units.reserve(Loaded.Commands.size());
  for (const CompileCommand &Command : Loaded.Commands)
    Units.push_back(fs::path(Command.File).lexically_relative(Loaded.Root));
  return Units;
}

auto hasNote(const std::string &Part) {
  return Contains(Field(&Note::Message, HasSubstr(Part)));
}

TEST(Make, ReadsABuiltTreeBehindWrappers) {
  TestProject Tree({{"Makefile", "app:\n\t@./wrap.py x.lo /gone/bin/nvcc "
                                 "-I$(CURDIR)/inc -arch=sm_13 *.cu -o $@\n"},
                    {"a.cu", ""},
                    {"b.cu", ""},
                    {"app", "built"}});
  Project Got = load(Tree.root());
  ASSERT_THAT(unitsOf(Got), ElementsAre("a.cu", "b.cu"));
  EXPECT_THAT(Got.Commands[0].IncludeDirs, ElementsAre(Tree.path("inc")));
  EXPECT_EQ(Got.Commands[0].Embedded, (Images{{13}, {13}}));
  EXPECT_THAT(Got.Makefiles, ElementsAre(Tree.path("Makefile")));
  EXPECT_THAT(Got.Notes, IsEmpty());
}

TEST(Make, FollowsRecursionAndChangesOfFolder) {
  std::string Leaf =
      "k.o: k.cu\n\tnvcc -DV=$(V) -c `test -f k.cu || echo x/`$<\n";
  TestProject Tree({{"Makefile", "all:\n\t$(MAKE) -C a V=1\n\tcd b; make V=2\n"
                                 "\t(cd c && nvcc -c k.cu); nvcc -c k.cu\n"},
                    {"a/Makefile", Leaf},
                    {"b/Makefile", Leaf},
                    {"a/k.cu", ""},
                    {"b/k.cu", ""},
                    {"c/k.cu", ""},
                    {"k.cu", ""},
                    {"spare.cu", ""}});
  Project Got = load(Tree.root());
  ASSERT_THAT(unitsOf(Got), ElementsAre("a/k.cu", "b/k.cu", "c/k.cu", "k.cu"));
  EXPECT_EQ(Got.Commands[1].Macros, (Macros{{"V", "2"}}));
  EXPECT_THAT(Got.Makefiles, Contains(Tree.path("a/Makefile")));
  EXPECT_THAT(Got.Notes, hasNote("does not compile this"));
}

TEST(Make, HandsItsVariablesToAPlainMake) {
  TestProject Tree(
      {{"Makefile", "export CU = nvcc\nKEPT = 1\nall:\n\tmake -C a GIVEN=2\n"},
       {"a/Makefile", "all:\n\tcd b && make\n"},
       {"a/b/Makefile", "all:\n\t$(CU) -DV=$(KEPT)$(GIVEN) -c k.cu\n"},
       {"a/b/k.cu", ""}});
  Project Got = load(Tree.root());
  ASSERT_THAT(unitsOf(Got), ElementsAre("a/b/k.cu"));
  EXPECT_EQ(Got.Commands[0].Macros, (Macros{{"V", "2"}}));
}

TEST(Make, ReadsEachTurnOfALoopInARecipe) {
  TestProject Tree({{"Makefile", "all:\n\tfor f in a.cu b*.cu; do \\\n"
                                 "\t  nvcc -DF=$${f%.cu} -c $$f; done\n"},
                    {"a.cu", ""},
                    {"b2.cu", ""}});
  Project Got = load(Tree.root());
  ASSERT_THAT(unitsOf(Got), ElementsAre("a.cu", "b2.cu"));
  EXPECT_EQ(Got.Commands[1].Macros, (Macros{{"F", "b2"}}));
}

TEST(Make, TurnsOnTheVariableThatEnablesCuda) {
  TestProject Tree({{"Makefile", "GPU = no\nall:\nifeq ($(GPU), yes)\n"
                                 "\tnvcc -DD=$(CUDA_DEBUG) -c a.cu\nendif\n"
                                 "ifdef CUDA_DEBUG\nendif\n"},
                    {"a.cu", ""}});
  Project Got = load(Tree.root());
  EXPECT_EQ(Got.Commands.at(0).Macros, (Macros{{"D", ""}}));
  EXPECT_THAT(Got.Notes, hasNote("with GPU=yes,"));
}

TEST(Make, KnowsCopiesAndGeneratedHeaders) {
  TestProject Tree(
      {{"Makefile", "app: a.cu o/b.cu n.h site.h\n\tnvcc a.cu o/b.cu\n"
                    "%.cu: %.cpp\n\tcp $< $@\n"
                    "o/b.cu:\n\tln -sf ../b.cpp $@\n"
                    "n.h:\n\techo '#define N 4' > $@\n"
                    "site.h:\n\tcp default.h $@\n"},
       {"a.cpp", "a"},
       {"a.cu", "a"},
       {"b.cpp", ""},
       {"default.h", ""},
       {"site.h", "edited"}});
  fs::last_write_time(Tree.path("default.h"),
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  Project Got = load(Tree.root());
  EXPECT_THAT(Got.Copies,
              ElementsAre(Pair(Tree.path("a.cu"), Tree.path("a.cpp")),
                          Pair(Tree.path("o/b.cu"), Tree.path("b.cpp"))));
  EXPECT_THAT(Got.Generated,
              ElementsAre(Pair(Tree.path("n.h"), "#define N 4\n")));
  EXPECT_THAT(Got.SourceFiles, testing::Not(Contains(Tree.path("a.cu"))));
}

TEST(Make, NeverWritesToTheUsersTreeNorConfiguresAgain) {
  TestProject Tree({{"p/a.cu", ""},
                    {"p/Makefile.in", ""},
                    {"p/config.status", ""},
                    {"outside/keep", ""}});
  fs::create_directory_symlink(Tree.path("outside"), Tree.path("p/link"));
  Tree.write("p/Makefile", "X := $(shell touch '" + Tree.path("p") +
                               "/x' y ../z link/w)\n"
                               "a.o: a.cu\n\t+touch v\n\tnvcc -c a.cu\n"
                               "Makefile: Makefile.in\n\techo all: > $@\n");
  Tree.write("p/a.o", "");
  Tree.write("p/Makefile.in", "newer");
  TestFiles Before = Tree.snapshot();
  EXPECT_EQ(load(Tree.path("p")).Origin, CommandOrigin::Make);
  EXPECT_EQ(Tree.snapshot(), Before);
}

TEST(Make, ReadsIncludesFromAboveTheFolder) {
  TestProject Tree(
      {{"common/make.config", "FLAGS = -DUP -I../common\n"},
       {"app/Makefile",
        "include ../common/make.config\nall:\n\tnvcc $(FLAGS) a.cu\n"},
       {"app/a.cu", ""}});
  EXPECT_THAT(load(Tree.path("app")).Commands.at(0).IncludeDirs,
              ElementsAre(Tree.path("common")));
  EXPECT_EQ(load(Tree.root()).Commands.at(0).Macros, (Macros{{"UP", "1"}}));
}

TEST(Make, SeesChangesAndTheUsersToolkit) {
  TestProject Tree({{"Makefile", ""}, {"a.cu", ""}});
  Project Got = load(Tree.root(),
                     {{Tree.path("Makefile"),
                       "help:\n\techo\nall:\n\tnvcc a.cu -DV=$(lastword "
                       "$(shell nvcc --version))\n"}},
                     &parseToolkit("4.2"));
  EXPECT_EQ(Got.Commands.at(0).Macros, (Macros{{"V", "V4.2.0"}}));
}

TEST(CMake, ConfiguresWhateverTheArchitecture) {
  TestProject Tree({{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 13-real 20)
project(p CUDA)
configure_file(n.h.in n.h)
add_library(p STATIC a.cu)
target_include_directories(p PRIVATE ${CMAKE_BINARY_DIR})
target_compile_definitions(p PRIVATE N=${N}))"},
                    {"out/CMakeCache.txt", "N:STRING=7\n"},
                    {"n.h.in", "@PROJECT_NAME@\n"},
                    {"a.cu", ""}});
  Project Got = load(Tree.root());
  ASSERT_THAT(Got.Notes, IsEmpty());
  EXPECT_EQ(Got.Commands.at(0).Embedded, (Images{{13, 20}, {20}}));
  EXPECT_EQ(Got.Commands[0].Macros, (Macros{{"N", "7"}}));
  EXPECT_THAT(Got.Commands[0].IncludeDirs, ElementsAre(Tree.path("out")));
  EXPECT_THAT(Got.Generated, ElementsAre(Pair(Tree.path("out/n.h"), "p\n")));
}

TEST(CMake, TurnsOnTheOptionThatEnablesCuda) {
  TestProject Tree({{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(p NONE)
option(P_WITH_CUDA "" OFF)
option(P_CUDA_DEBUG "" OFF)
if(P_WITH_CUDA AND NOT P_CUDA_DEBUG)
  enable_language(CUDA)
  set_source_files_properties(a.cpp PROPERTIES LANGUAGE CUDA)
  add_library(p STATIC a.cpp)
endif())"},
                    {"a.cpp", ""}});
  Project Got = load(Tree.root());
  EXPECT_EQ(Got.Commands.at(0).File, Tree.path("a.cpp"));
  EXPECT_THAT(Got.Notes.at(0).Message, HasSubstr("with -DP_WITH_CUDA=ON,"));
}

TEST(CMake, ReadsFindCuda) {
  TestProject Tree({{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.5)
project(p CXX)
find_package(CUDA REQUIRED)
list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_13,code=sm_13)
include_directories(inc)
add_definitions(-DN=3)
cuda_add_library(p STATIC a.cu))"},
                    {"a.cu", ""}});
  Project Got = load(Tree.root());
  ASSERT_THAT(Got.Notes, IsEmpty());
  EXPECT_EQ(Got.Commands.at(0).Embedded, (Images{{13}, {}}));
  EXPECT_THAT(Got.Commands[0].Macros, Contains(MacroOption{"N", "3"}));
  EXPECT_THAT(Got.Commands[0].IncludeDirs, Contains(Tree.path("inc")));
}

TEST(CMake, PassesOverMissingPackagesAndSources) {
  TestProject Tree({{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(p CUDA)
find_package(NoSuchViewer REQUIRED core)
add_library(p STATIC a.cu ${CMAKE_SOURCE_DIR}/ext/gone.h))"},
                    {"a.cu", ""}});
  Project Got = load(Tree.root());
  EXPECT_EQ(Got.Origin, CommandOrigin::CMake);
  EXPECT_THAT(Got.Notes, hasNote("NoSuchViewer"));
  EXPECT_THAT(Got.Generated, IsEmpty());
}

TEST(CMake, PassesOverAFindModuleThatGivesUp) {
  TestProject Tree({{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(p CUDA)
set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})
find_package(Solver)
add_library(p STATIC a.cu))"},
                    {"FindSolver.cmake", "message(FATAL_ERROR \"no solver\")"},
                    {"a.cu", ""}});
  Project Got = load(Tree.root());
  EXPECT_EQ(Got.Origin, CommandOrigin::CMake);
  EXPECT_THAT(Got.Notes, hasNote("no solver"));
}

TEST(Database, ComesFirstUnlessTheBuildChanged) {
  TestProject Tree({{"Makefile", "all:\n\tnvcc -DMAKE a.cu\n"}, {"a.cu", ""}});
  Tree.write("build/compile_commands.json",
             R"([{"directory": "..", "command": "nvcc -DDB -c a.cu"},
                 {"directory": "..", "command": "", "output": "all"},
                 {"directory": "..", "arguments": ["cc", "-c", "b.c"]}])");
  EXPECT_EQ(load(Tree.root()).Commands.at(0).Macros, (Macros{{"DB", "1"}}));
  EXPECT_EQ(load(Tree.path("build/compile_commands.json")).Root, Tree.root());
  EXPECT_EQ(load(Tree.root(), {{Tree.path("Makefile"), Tree.read("Makefile")}})
                .Origin,
            CommandOrigin::Make);
}

TEST(Scan, InfersIncludePathsAndLeavesOutIncludedUnits) {
  TestProject Tree({{"Makefile", "$(error no licence)\n"},
                    {"src/a.cu", "#include \"k.cu\"\r\n# include <lib/x.h>\n"},
                    {"src/k.cu", "#include \"y.h\"\n"},
                    {"inc/lib/x.h", ""},
                    {"src/util/y.h", ""},
                    {"other/y.h", ""}});
  Project Got = load(Tree.root());
  ASSERT_THAT(unitsOf(Got), ElementsAre("src/a.cu"));
  EXPECT_THAT(Got.Commands[0].IncludeDirs,
              ElementsAre(Tree.path("inc"), Tree.path("src/util")));
  EXPECT_THAT(Got.Notes, hasNote("no licence"));
  EXPECT_THAT(Got.Notes, hasNote("were scanned"));
}

TEST(Scan, TakesOtherSourcesThatLaunchKernels) {
  TestProject Tree({{"a.cu", ""},
                    {"host.cpp", "#define __global__\n"},
                    {"solver.cpp", "void run() { k<<<1, 1>>>(); }"},
                    {"twin.cpp", "#include <hip/hip_runtime.h>\n"
                                 "void run() { k<<<1, 1>>>(); }"}});
  EXPECT_THAT(unitsOf(load(Tree.root())), ElementsAre("a.cu", "solver.cpp"));
}

TEST(NamedFiles, AreCudaWhateverTheirExtension) {
  TestProject Tree({{"a/x.cpp", ""}, {"b/y.cu", ""}});
  Project Got = loadProject(
      std::vector<fs::path>{Tree.path("b/y.cu"), Tree.path("a/x.cpp")},
      std::vector<std::string>{"-DX=2", "-Iinc"});
  EXPECT_EQ(Got.Root, Tree.root());
  ASSERT_THAT(unitsOf(Got), ElementsAre("a/x.cpp", "b/y.cu"));
  EXPECT_THAT(Got.Commands[1].IncludeDirs,
              ElementsAre(fs::current_path() / "inc"));
}

TEST(Project, RejectsBadInput) {
  TestProject Tree({{"a.c", ""}, {"db/x.json", "{"}});
  EXPECT_THAT([&] { load(Tree.path("gone")); },
              throwsWith<InputError>("gone': No such file"));
  EXPECT_THAT([&] { load(Tree.root()); },
              throwsWith<InputError>("found no CUDA source"));
  EXPECT_THAT([&] { load(Tree.path("db/x.json")); },
              throwsWith<InputError>("is no compilation database"));
}

TEST(Project, KnowsHowToBuild) {
  EXPECT_EQ(
      defaultBuildCommand(TestProject({{"makefile", ""}, {"a.cu", ""}}).root()),
      "make");
  EXPECT_EQ(defaultBuildCommand(TestProject().root()), std::nullopt);
}

} // namespace
} // namespace smfit
