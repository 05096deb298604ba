#include "Fixing.h"
#include "tool/flags/Rehearsal.h"

namespace smfit {
namespace {

const FlagRequest Two = request({86, 90}, "13.0");

void expectCMake(const std::string &Before, const std::string &After,
                 const FlagRequest &Request = request({86}, "13.0")) {
  expectFix("CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.18)\n" + Before +
                "project(p CUDA)\nadd_library(p STATIC k.cu)\n" + After,
            Request);
}

TEST(CMakeFlags, EditsListsOfArchitectures) {
  expectCMake("set(CMAKE_CUDA_ARCHITECTURES «35-real 50-virtual»«86-real "
              "86-virtual»)\n",
              "");
  expectCMake("set(A \"«52;»«»75«»«;86»\" CACHE STRING \"such as 35\")\n"
              "set(CMAKE_CUDA_ARCHITECTURES ${A})\n",
              "");
  expectCMake("",
              "set_target_properties(p PROPERTIES CUDA_ARCHITECTURES "
              "«35»«\"86;90\"» VERSION 35)\n",
              Two);
  expectCMake("set(CMAKE_CUDA_ARCHITECTURES «native»«86»)\n", "");
}

TEST(CMakeFlags, EditsFlags) {
  expectCMake("",
              "set(CMAKE_CUDA_FLAGS \"-arch=sm_«20»«86 "
              "-gencode=arch=compute_90,code=sm_90»\")\n",
              Two);
  expectCMake("", "target_compile_options(p PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:"
                  "-gencode=arch=compute_«20»«86»,code=sm_«20»«86»>)\n"
                  "#[[\n-arch=sm_20 ]]\nmessage(\"try -arch=sm_20\")\n");
  expectCMake("",
              "set(L «20 30»«86»)\nforeach(a IN LISTS L)\n  string(APPEND "
              "CMAKE_CUDA_FLAGS \" -gencode arch=compute_${a},code=sm_${a}\")\n"
              "endforeach()\n");
}

TEST(CMakeFlags, GivesAFirstArchitecture) {
  expectCMake("«»«if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\n"
              "  set(CMAKE_CUDA_ARCHITECTURES 86)\nendif()\n»",
              "");
  expectFix("CMakeLists.txt", "project(p C)\nfind_package(CUDA)\n"
                              "«»«list(APPEND CUDA_NVCC_FLAGS -arch=sm_86)\n»"
                              "cuda_add_library(p k.cu)\n");
}

TEST(CMakeFlags, UpdatesTheCacheAndPresets) {
  auto Files = [](const std::string &Number) {
    return TestFiles{
        {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\n"
                           "set(CMAKE_CUDA_ARCHITECTURES " +
                               Number +
                               " CACHE STRING \"\")\nproject(p CUDA)\n"
                               "add_library(p STATIC k.cu)\n"},
        {"build/CMakeCache.txt",
         "CMAKE_CUDA_ARCHITECTURES:STRING=" + Number + "\n"},
        {"CMakePresets.json",
         R"({"version": 1, "configurePresets": [{"name": "a",
           "generator": "Ninja", "binaryDir": "b", "cacheVariables":
           {"CMAKE_CUDA_ARCHITECTURES": {"type": "STRING", "value": ")" +
             Number + "\"}}}]}"},
        {"k.cu", ""}};
  };
  Build Tree(Files("35"));
  EXPECT_TRUE(Tree.fix().Confirmed);
  EXPECT_EQ(Tree.snapshot(), Files("86"));
}

TEST(ShellFlags, EditsVariablesArraysAndLoops) {
  expectFix("build.sh", "A=${A:-sm_«20»«86»}\necho -arch=sm_20\ncat <<E\n"
                        "it's -arch=sm_20\nE\nnvcc -arch=$A k.cu\n");
  expectFix("build.sh",
            "F=(\n  -gencode \"arch=compute_«20»«86»,code=sm_«20»«86»\"\n"
            "«  -gencode \"arch=compute_30,code=sm_30\"\n»«»)\n"
            "nvcc \"${F[@]}\" k.cu\n");
  expectFix("build.sh",
            "L=«20»«\"86 90\"»\nfor a in $L; do\n"
            "  F=\"$F -gencode arch=compute_$a,code=sm_$a\"\ndone\n",
            Two);
  expectFix(
      "build.sh",
      "F=\"-gencode arch=compute_«20»«86»,code=sm_«20»«86»\"\n"
      "if new; then\n  «F=\"$F -gencode arch=compute_30,code=sm_30\"»«:»\n"
      "fi\nnvcc $F k.cu\n");
  expectFix("build.sh", "if old; then\nF=-arch=sm_«13»«86»\nelse\n"
                        "F=-arch=sm_«20»«86»\nfi\nnvcc $F k.cu\n");
  expectFix("compile", "#!/bin/sh\n\"$CUDA/bin/nvcc\"«»« -arch=sm_86» k.cu\n");
  expectFix("build.sh",
            "TORCH_CUDA_ARCH_LIST=\"«3.5 5.2+PTX»«8.6+PTX»\" pip install .\n");
}

TEST(PythonFlags, EditsListsAndTemplates) {
  expectFix(
      "setup.py",
      "f = ['-O2', '-gencode', 'arch=compute_«30»«86»,code=sm_«30»«86»'"
      "«, '-gencode', 'arch=compute_35,code=sm_35'»«»]\n"
      "if new:\n    «f.append('-gencode=arch=compute_50,code=sm_50')»«pass»\n"
      "print('-arch=sm_30')\n");
  expectFix("setup.py",
            "f = [\n  '-gencode=arch=compute_«30»«86»,code=sm_«30»«86»',\n"
            "«»«  '-gencode=arch=compute_90,code=sm_90',\n»]\n",
            Two);
  expectFix("setup.py", "import os\nos.environ['TORCH_CUDA_ARCH_LIST'] = "
                        "'«3.7;»«»7.5«»«;8.6»'\n");
  for (std::string Flag : {"f'-gencode=arch=compute_{a},code=sm_{a}'",
                           "'-gencode=arch=compute_%d,code=sm_%d' % (a, a)",
                           "'-gencode=arch=compute_{0},code=sm_{0}'.format(a)",
                           "'-gencode=arch=compute_' + a + ',code=sm_' + a"})
    expectFix("setup.py", "archs = [«30, 35»«86»]\nfor a in archs:\n"
                          "    f.append(" +
                              Flag + ")\n");
  expectFix("setup.py",
            "setup(args={'cxx': [], 'nvcc': [«»«'-arch=sm_86', »'-O2']})\n");
  expectFix("setup.py", "args[\"nvcc\"] = [«»«\"-arch=sm_86\"»]\n");
}

TEST(PythonFlags, ReadsSConsAndMeson) {
  expectFix("SConstruct", "env.Append(NVCCFLAGS='-O2 -arch sm_«13»«86»')\n");
  expectFix("meson.build",
            "foreach a : [«'35', '50'»«'86'»]\n"
            "  f += '-gencode=arch=compute_@0@,code=sm_@0@'.format(a)\n"
            "endforeach\n");
  expectFix("meson.build",
            "project('p', 'cuda')\n"
            "«»«add_project_arguments('-arch=sm_86', language : 'cuda')\n»");
}

TEST(QMakeFlags, EditsVariablesAndCommands) {
  expectFix("p.pro",
            "A = «20»«86» # old\nwin32:A = «30»«86»\n"
            "cuda.commands = nvcc -arch=sm_$${A} -c ${QMAKE_FILE_NAME}\n");
  expectFix("p.pro",
            "cuda.commands = $$CUDA_DIR/bin/nvcc«»« -arch=sm_86» -c x\n");
}

TEST(MSBuildFlags, EditsEachConfiguration) {
  expectFix(
      "p.vcxproj",
      "\xEF\xBB\xBF<CudaCompile>\r\n"
      "<CodeGeneration>«compute_20,sm_20;compute_30,sm_30»«compute_86,sm_86»;"
      "%(CodeGeneration)</CodeGeneration>\r\n"
      "<!-- <CodeGeneration>compute_10,sm_10</CodeGeneration> -->\r\n"
      "<CodeGeneration "
      "Condition=\"'$(C)'=='D'\">«compute_13,sm_13»«compute_86,sm_86»"
      "</CodeGeneration></CudaCompile>");
  expectFix("p.vcxproj", "<CudaCompile>«»«\n  <CodeGeneration>compute_86,sm_86"
                         "</CodeGeneration>»\n  <A>1</A>\n</CudaCompile>");
}

TEST(CMakeFlags, SwitchesOffAnOptionThatIsNamedForAnArchitecture) {
  expectCMake("", "set(GEN_SM30 -gencode=arch=compute_30,code=sm_30)\n"
                  "«»«set(GEN_SM86 -gencode=arch=compute_86,code=sm_86)\n»"
                  "option(WITH_SM30 \"for 3.0\" «ON»«OFF»)\nif(WITH_SM30)\n"
                  "  list(APPEND G ${GEN_SM30})\nendif()\n"
                  "«»«list(APPEND G ${GEN_SM86})\n»"
                  "if(ALSO_SM30)\n  list(APPEND G ${GEN_SM30})\nendif()\n"
                  "target_compile_options(p PRIVATE ${G})\n");
}

TEST(CMakeFlags, LeavesBranchesAndBoundsAlone) {
  expectCMake("if(UNIX)\n  list(APPEND L \"«35;»«»80\")\nendif()\n"
              "if(WIN32)\n  list(APPEND L \"32;53\")\nendif()\n"
              "set(CMAKE_CUDA_ARCHITECTURES ${L})\n",
              "");
  expectCMake("message(FATAL_ERROR missing)\nset(OLDEST_ARCH 20)\n"
              "set(CMAKE_CUDA_ARCHITECTURES $ENV{ARCHS})\n"
              "set(CMAKE_CUDA_ARCHITECTURES ${MINE})\n"
              "set(MINE ${CMAKE_CUDA_ARCHITECTURES})\n"
              "if(NOT CMAKE_CUDA_ARCHITECTURES)\n"
              "  list(APPEND CMAKE_CUDA_ARCHITECTURES ${OLDEST_ARCH})\n"
              "endif()\n",
              "");
}

TEST(CMakeFlags, FollowsAListThatAMacroIsGivenByName) {
  std::string Macro = R"(macro(add_codes real virtual)
  string(REGEX REPLACE "[.]" "" plain "${${real}}")
  string(REGEX MATCHALL "[0-9]+" items "${plain}")
  foreach(n ${items})
    string(APPEND CMAKE_CUDA_FLAGS " -gencode arch=compute_${n},code=sm_${n}")
  endforeach()
  string(REGEX MATCHALL "[0-9]+" items "${${virtual}}")
  foreach(n ${items})
    string(APPEND CMAKE_CUDA_FLAGS
           " -gencode arch=compute_${n},code=compute_${n}")
  endforeach()
endmacro()
add_codes(CUBINS PTXS)
)";
  expectCMake("", "set(CUBINS \"«3.0 5.2»«8.6»\" CACHE STRING \"\")\n"
                  "set(PTXS \"«52»«86»\" CACHE STRING \"\")\n" +
                      Macro);
  expectCMake("",
              "set(A_PTX \"\" CACHE STRING \"\")\nset(PTXS ${A_PTX})\n"
              "set(CUBINS \"«»«86;90»\" CACHE STRING \"\")\n" +
                  Macro,
              Two);
}

TEST(CMakeFlags, FillsAnEmptySettingOnlyIfTheBuildHeedsIt) {
  auto Files = [](const std::string &Value) {
    return TestFiles{{"CMakeLists.txt",
                      "project(p C)\nfind_package(CUDA)\nset(GPU \"" + Value +
                          "\" CACHE STRING \"\")\nif(GPU)\n"
                          "  set(CUDA_NVCC_FLAGS -arch=${GPU})\nendif()\n"
                          "cuda_add_library(p k.cu)\n"},
                     {"build/CMakeCache.txt", "GPU:STRING=" + Value + "\n"},
                     {"k.cu", ""}};
  };
  Build Tree(Files(""));
  EXPECT_TRUE(Tree.fix().Confirmed);
  EXPECT_EQ(Tree.snapshot(), Files("sm_86"));

  expectCMake("set(CMAKE_CUDA_ARCHITECTURES «35»«86»)\n",
              "set(GPU \"\" CACHE STRING \"\")\nif(WIN32)\n"
              "  set(CMAKE_CUDA_FLAGS -arch=${GPU})\nendif()\n");
}

TEST(ShellFlags, KeepsNamesTrue) {
  expectFix("build.sh", "SM_20=\"-gencode arch=compute_20,code=sm_20\"\n"
                        "«»«SM_86=\"-gencode arch=compute_86,code=sm_86\"\n»"
                        "nvcc $SM_«20»«86» k.cu\n");
}

TEST(ShellFlags, MendsAListThatIsReadFromNvcc) {
  std::string Loop =
      "for a in `nvcc --help | grep -o \"compute_[[0-9]][[0-9]]«»«*»\"`; do\n"
      "  F=\"$F -gencode=arch=$a,code=$a\"\ndone\n";
  expectFix("configure.ac", Loop);
  expectFix("configure.ac", Loop.erase(Loop.find('*'), 1),
            request({86}, "12.0"));
}

TEST(PythonFlags, FollowsFlagsThatAreAppendedInParts) {
  auto Add = [](const std::string &Number) {
    return "    f.append('-gencode')\n    f.append('arch=compute_" + Number +
           ",code=sm_" + Number + "')\n";
  };
  expectFix("setup.py",
            "if gpu:\n" + Add("75") + "«" + Add("50") + "»«»" + Add("80") +
                "«»«" + Add("90") + "»",
            request({90}, "13.0"));
  expectFix("setup.py",
            "f.append('-arch=sm_86')\n«»«f.append('-gencode=arch="
            "compute_80,code=sm_80')\n»",
            request({80}, "13.0"));
  std::string Guarded = "if gpu:\n" + Add("80") + "«»«»" +
                        "if cuda_version >= Version('11.8'):\n" + Add("90");
  expectFix("setup.py", Guarded, request({90}, "13.0"));
  expectFix("setup.py",
            "if gpu:\n" + Add("80") + "«»«" + Add("90") + "»" +
                "if torch_version >= Version('2.0'):\n" + Add("90"),
            request({90}, "13.0"));
}

TEST(PythonFlags, EditsTheDefaultsOfOptions) {
  expectFix("SConstruct",
            "v.Add(EnumVariable('gpu', 'as sm_20', 'sm_«20»«86»', all))\n"
            "env.Append(NVCCFLAGS=['-arch=' + env['gpu']])\n");
  Build Tree(
      {{"meson.build", "f = ['-arch=sm_' + get_option('gpu-arch')]\n"},
       {"meson_options.txt", "option('gpu-arch', value : '35') # cuda\n"}});
  Tree.fix();
  EXPECT_EQ(Tree.read("meson_options.txt"),
            "option('gpu-arch', value : '86') # cuda\n");
}

TEST(PythonFlags, AddsANewDefaultToTheChoices) {
  std::string Use = "env.Append(NVCCFLAGS=['-arch=' + env['gpu']])\n";
  expectFix("SConstruct", "EnumVariable('gpu', '', 'sm_«20»«86»', "
                          "allowed_values=('sm_13', 'sm_20'«»«, 'sm_86'»,))\n" +
                              Use);
  expectFix("SConstruct",
            "EnumVariable('gpu', '', 'sm_«20»«86»', ['sm_86', 'sm_20'])\n" +
                Use);
  Build Tree(
      {{"meson.build", "f = ['-arch=sm_' + get_option('gpu')]\n"},
       {"meson_options.txt",
        "option('gpu', choices : ['20', '35'], value : '35') # cuda\n"}});
  Tree.fix();
  EXPECT_EQ(
      Tree.read("meson_options.txt"),
      "option('gpu', choices : ['20', '35', '86'], value : '86') # cuda\n");
}

TEST(PythonFlags, KnowsMesonsCudaModule) {
  expectFix("meson.build",
            "f = cuda.nvcc_arch_flags('11.0', ['«3.5»«8.6»'«, '5.0'»«»])\n");
  expectFix(
      "meson.build",
      "project('p', 'c')\nfound = add_languages('cuda', required: false)\n"
      "«»«add_project_arguments('-arch=sm_86', language : 'cuda')\n»");
}

TEST(MesonFlags, PrefersAnEmptyOptionAndLeavesFallbacksAlone) {
  auto Files = [](const std::string &Option, const std::string &Local) {
    return TestFiles{{"meson.build", R"(chip = get_option('gpu')
if chip != ''
  f = ['-arch=sm_' + chip]
elif get_option('local')
  f = [)" + Local + R"(]
elif help_text.contains('all-major')
  f = ['-arch=all-major']
else
  foreach n : ['30', '50']
    f += '-gencode=arch=compute_' + n + ',code=sm_' + n
  endforeach
endif
)"},
                     {"meson_options.txt",
                      "option('gpu', value : '" + Option + "') # cuda\n"},
                     {"k.cu", ""}};
  };
  Build One(Files("", "'-arch=native'"));
  EXPECT_THAT(One.fix().Explanations, hasNote("gives `gpu`"));
  EXPECT_EQ(One.snapshot(), Files("86", "'-arch=native'"));

  // The option holds one number.
  Build Several(Files("", "'-arch=native'"));
  Several.fix(Two);
  EXPECT_EQ(Several.snapshot(),
            Files("", "'-arch=sm_86', '-gencode=arch=compute_90,code=sm_90'"));

  Build Old(Files("", "'-arch=sm_60'"));
  Old.fix(request({60, 70}, "10.2"));
  EXPECT_THAT(Old.read("meson.build"), testing::HasSubstr("'50', '60', '70']"));
}

TEST(MesonFlags, TakesTheBranchesOfTheToolkitAndOfAnOptionThatIsOn) {
  TestFiles Files{
      {"meson.build", R"(if get_option('nvidia')
  f = ['-gencode=arch=compute_75,code=sm_75']
  if nvcc.version().version_compare('<12')
    f += '-gencode=arch=compute_35,code=sm_35'
  endif
  if nvcc.version().version_compare('>=11.1')
    f += '-gencode=arch=compute_86,code=sm_86'
  else
    f += '-gencode=arch=compute_70,code=sm_70'
  endif
else
  f = ['--cuda-gpu-arch=sm_60']
endif
)"},
      {"meson_options.txt",
       "option('nvidia', type : 'boolean', value : true) # cuda\n"}};
  Build Tree(Files);
  EXPECT_THAT(Tree.fix().Changes, testing::IsEmpty());
  EXPECT_EQ(Tree.fix().Embedded, (Images{{75, 86}, {}}));
  EXPECT_EQ(Tree.fix(request({75}, "11.0")).Embedded,
            (Images{{35, 70, 75}, {}}));
}

TEST(ShellFlags, LeavesTheBranchOfAnOlderToolkitAlone) {
  expectFix("build.sh", "if [ $CUDA_MAJOR -lt 9 ]; then\n  A=sm_20\n"
                        "elif [ $CUDA_MAJOR -ge 12 ]; then\n  A=sm_«50»«86»\n"
                        "else\n  A=sm_35\nfi\nnvcc -arch=$A k.cu\n");
  for (std::string Test : {"$CUDA_VERSION -ge 55", "$CUDA_VER_MINOR -lt 2",
                           "$CUDA_ARCH_MAJOR -lt 7", "$VS_VERSION -ge 15"})
    expectFix("build.sh",
              "A=sm_86\nif [ " + Test +
                  " ]; then\n  A=sm_«35»«86»\nfi\nnvcc -arch=$A k.cu\n");
  // 13.0.88 is greater, and 13.0 is not.
  expectFix("build.py",
            "if cuda_version > '13.0':\n  f = ['-arch=sm_«50»«86»']\n"
            "else:\n  f = ['-arch=sm_«35»«86»']\n");
}

TEST(MesonFlags, EditsAListWithCommas) {
  std::string Loop = R"(top = 0
foreach n : chips.split(',')
  virtual = 'compute_' + n
  real = 'sm_' + n
  f += ['-gencode', 'arch=' + virtual + ',code=' + real]
  if n > top
    top = n
  endif
endforeach
ptx = 'compute_' + top
f += ['-gencode=arch=' + ptx + ',code=' + ptx]
)";
  expectFix("meson.build", "chips = '«52,»«»75«»«,86»'\n" + Loop);
  expectFix("meson.build", "chips = '«52»«86,90»'\n" + Loop, Two);
  Build Tree({{"meson.build", "chips = '75,90'\n" + Loop}, {"README", ""}});
  EXPECT_EQ(listFlags(Tree.load()).Embedded, (Images{{75, 90}, {90}}));
}

TEST(PythonFlags, KeepsTheListOfACodeOptionWhole) {
  expectFix("setup.py", "nvcc = ['-arch', 'compute_«35»«75»', '-code', "
                        "'«sm_35,sm_75»«sm_75,sm_86»']\n");
}

TEST(QMakeFlags, KeepsEachValueWithItsOwnFlags) {
  expectFix("p.pro", "A = sm_«35»«75» -gencode=arch=compute_75,code=sm_75 "
                     "-gencode=arch=compute_86,code=[sm_86,compute_86]\n"
                     "win32 {\n  A = sm_«30»«86»"
                     "« -gencode=arch=compute_30,code=sm_30»«»\n}\n"
                     "cuda.commands = nvcc -arch=$$A -c x\n");
}

TEST(QMakeFlags, LeavesTheBranchOfAnotherProcessorAlone) {
  expectFix("p.pro", "A = «35»«86»\nequals(QMAKE_HOST.arch, armv7l) {\n"
                     "  A = 32\n}\n!equals(QMAKE_HOST.arch, armv7l) {\n"
                     "  A = «50»«86»\n}\n"
                     "cuda.commands = nvcc -arch=sm_$$A -c x\n");
}

TEST(QMakeFlags, SwitchesScopesThatAreNamedForArchitectures) {
  auto Scope = [](const std::string &N) {
    return "sm_" + N + ":F += -gencode arch=compute_" + N + ",code=sm_" + N +
           " -gencode arch=compute_" + N + ",code=compute_" + N + "\n";
  };
  std::string Use = "cuda.commands = nvcc $$F -c x\n";
  expectFix("p.pro", "CONFIG += debug «sm_30 sm_50»«sm_86»\n" + Scope("20") +
                         Scope("30") + "«»«" + Scope("86") + "»" + Scope("50") +
                         Use);
  expectFix("p.pro",
            "CONFIG += sm_«30»«86»\n" + Scope("30") + Scope("86") + Use);
}

TEST(QMakeFlags, EditsAValueThatMoreFlagsFollow) {
  expectFix("p.pro", "A += «sm_52»«compute_86» \\\n"
                     "«-gencode=arch=compute_52,code=sm_52 \\\n»«»"
                     "-gencode=arch=compute_86,code=sm_86\n"
                     "cuda.commands = nvcc -arch=$$A -c x\n");
}

TEST(QMakeFlags, UpdatesTheMakefileThatQMakeWrote) {
  auto Files = [](const std::string &Number) {
    return TestFiles{
        {"p.pro", "A = sm_" + Number + "\ncuda.commands = nvcc -arch=$$A -c\n"},
        {"Makefile", "# Generated by qmake (3.1)\nk.o: k.cu\n\tnvcc -arch=sm_" +
                         Number + " -c k.cu\n"},
        {"k.cu", ""}};
  };
  Build Tree(Files("20"));
  EXPECT_TRUE(Tree.fix().Confirmed);
  EXPECT_EQ(Tree.snapshot(), Files("86"));
}

TEST(QMakeFlags, NamesAValueThatTheUserGives) {
  Build Tree({{"p.pro", "F = -arch=sm_${GPU}\ncuda.commands = nvcc $$F x\n"},
              {"README", ""}});
  FlagFix Fix = Tree.fix();
  EXPECT_THAT(Fix.Changes, testing::IsEmpty());
  EXPECT_THAT(Fix.Explanations, hasNote("give `GPU` the value `86`"));

  Build Probing({{"build.sh", "for a in $1; do\n  last=$a\ndone\n"
                              "nvcc -arch=sm_$last k.cu\n"},
                 {"README", ""}});
  EXPECT_THAT(Probing.fix().Explanations, hasNote("nvcc needs `-arch=sm_86`"));
}

TEST(MSBuildFlags, KeepsUtf16) {
  for (bool IsBig : {false, true}) {
    auto Saved = [&](const std::string &Number) {
      std::string Bytes = IsBig ? "\xFE\xFF" : "\xFF\xFE";
      for (char Letter : "<!-- \xE9 --><CodeGeneration>compute_" + Number +
                             ",sm_" + Number + "</CodeGeneration>\r\n")
        Bytes += IsBig ? std::string{0, Letter} : std::string{Letter, 0};
      return Bytes;
    };
    Build Tree({{"p.vcxproj", Saved("20")}, {"README", ""}});
    Tree.fix();
    EXPECT_EQ(Tree.read("p.vcxproj"), Saved("86"));
  }
}

TEST(SeveralBuilds, ScriptsThatMakeRunsAreFixedToo) {
  auto Files = [](const std::string &Number) {
    return TestFiles{{"Makefile", "all:\n\tpython setup.py\n\tsh ./ops.sh\n"},
                     {"setup.py", "f = ['-arch=sm_" + Number + "']\n"},
                     {"ops.sh", "nvcc -arch=sm_" + Number + " k.cu\n"},
                     {"old.sh", "nvcc -arch=sm_13 k.cu\n"},
                     {"k.cu", ""}};
  };
  Build Tree(Files("35"));
  Tree.fix();
  EXPECT_EQ(Tree.snapshot(), Files("86"));
}

TEST(SeveralBuilds, ACollectionMayMixMakeAndCMake) {
  auto Files = [](const std::string &Number) {
    return TestFiles{
        {"a/Makefile", "all:\n\tnvcc -arch=sm_" + Number + " a.cu\n"},
        {"a/a.cu", ""},
        {"b/CMakeLists.txt",
         "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nset(GPU " +
             Number + ")\ninclude(gpu.cmake)\nadd_library(p STATIC b.cu)\n"},
        {"b/gpu.cmake", "set(CMAKE_CUDA_FLAGS -arch=sm_${GPU})\n"},
        {"b/b.cu", ""},
        {"k.cu", ""}};
  };
  Build Tree(Files("35"));
  EXPECT_TRUE(Tree.fix().Confirmed);
  EXPECT_EQ(Tree.snapshot(), Files("86"));
}

/// The fix of \p Files, once their build system has been asked.
FlagFix rehearsed(const TestFiles &Files) {
  Build Tree(Files);
  FlagRequest Request = request({86}, "13.0");
  FlagFix Fix = fixFlags(Tree.load(), Request);
  TestFiles Before = Tree.snapshot();
  rehearse(Tree.load(), Request, Fix);
  EXPECT_EQ(Tree.snapshot(), Before);
  return Fix;
}

TEST(SeveralBuilds, ACMakeBuildWithCudaSwitchedOffGetsItsFlag) {
  FlagFix Fix = rehearsed(
      {{"configure.ac", "NVCCFLAGS=-arch=sm_20\n"},
       {"CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\n"
        "option(USE_CUDA \"\" OFF)\nif(USE_CUDA)\n  enable_language(CUDA)\n"
        "  add_library(p STATIC k.cu)\nendif()\n"}});
  EXPECT_EQ(Fix.Changes.size(), 2U);
  EXPECT_FALSE(Fix.Confirmed);
  EXPECT_THAT(Fix.Manual, testing::IsEmpty());
  EXPECT_THAT(
      Fix.Explanations,
      testing::Contains(
          testing::Field(&Note::Message, testing::StartsWith("not confirmed")))
          .Times(1));
  EXPECT_THAT(Fix.Explanations, hasNote("only a configured tree"));
}

/// Each of \p Builds is a project of its own, with the empty file \p Beside.
void expectConfirmed(const std::string &Beside, const TestFiles &Builds) {
  for (const auto &[Name, Text] : Builds) {
    FlagFix Fix = rehearsed({{Name, Text}, {Beside, ""}});
    EXPECT_TRUE(Fix.Confirmed) << Fix.Explanations.back().Message;
  }
}

TEST(Rehearsal, AsksMesonSConsAndQMake) {
  expectConfirmed(
      "README",
      {{"meson.build", "project('p', 'cuda')\nexecutable('p', 'k.cu', "
                       "cuda_args : ['-arch=sm_20'])\n"},
       {"SConstruct", "Environment(tools=[]).Command('k.o', 'k.cu', "
                      "'nvcc -arch=sm_20 -c $SOURCE')\n"},
       {"p.pro", "TEMPLATE = lib\nCONFIG -= qt\nCU = k.cu\n"
                 "cuda.input = CU\ncuda.output = k.o\n"
                 "cuda.commands = nvcc -arch=sm_20 -c ${QMAKE_FILE_NAME}\n"
                 "QMAKE_EXTRA_COMPILERS += cuda\n"}});
}

TEST(Rehearsal, NeedsNoQtModuleAndSeesCustomTargets) {
  expectConfirmed(
      "main.c",
      {{"meson.build",
        "project('p', 'c')\nk = custom_target('k', input : 'k.cu', "
        "output : 'k.o', command : ['nvcc', '-arch=sm_20', '@INPUT@'])\n"
        "executable('p', 'main.c', k)\n"},
       {"p.pro", "QT += nosuchmodule\nCU = k.cu\n"
                 "cuda.input = CU\ncuda.output = k.o\n"
                 "cuda.commands = nvcc -arch=sm_20 -c ${QMAKE_FILE_NAME}\n"
                 "QMAKE_EXTRA_COMPILERS += cuda\n"}});
}

TEST(Rehearsal, FindsTheSConstructThatUsesASharedModule) {
  FlagFix Fix = rehearsed(
      {{"tools/build_gpu.py", "command = 'nvcc -arch=sm_20 -c $SOURCE'\n"},
       {"docs/SConstruct", ""},
       {"src/SConstruct", "exec(open('../tools/build_gpu.py').read())\n"
                          "Environment(tools=[]).Command('k.o', '../k.cu', "
                          "command)\n"}});
  EXPECT_TRUE(Fix.Confirmed) << Fix.Explanations.back().Message;
}

TEST(Rehearsal, QuotesTheErrorThatStoppedTheBuild) {
  EXPECT_THAT(
      rehearsed({{"meson.build", "project('p')\nf = ['-arch=sm_20']\n"
                                 "message('-Wno-error')\nerror('no viewer')\n"},
                 {"README", ""}})
          .Explanations,
      hasNote("no viewer"));
}

TEST(Rehearsal, FindsWhatReadingMissed) {
  FlagFix Fix =
      rehearsed({{"SConstruct", "Environment(tools=[]).Command('k.o', 'k.cu', "
                                "'nvcc -arch=sm_%d -c $SOURCE' % (4 * 5))\n"},
                 {"README", ""}});
  EXPECT_FALSE(Fix.Confirmed);
  EXPECT_THAT(Fix.Manual, hasNote("still passes sm_20"));
  EXPECT_THAT(rehearsed({{"build.sh", "touch ran; nvcc -arch=sm_20 k.cu\n"},
                         {"README", ""}})
                  .Explanations,
              hasNote("not confirmed: a script has no dry run"));
}

TEST(FlagListing, OfFilesThatCannotBeRunHoldsEveryBranch) {
  Build Tree(
      {{"build.sh", "if a; then\n  F=-arch=sm_13\nelse\n"
                    "  F=-arch=compute_20\nfi\nnvcc $F k.cu\n"},
       {"p.vcxproj", "<CodeGeneration>compute_30,sm_30</CodeGeneration>"}});
  FlagListing Got = listFlags(Tree.load());
  EXPECT_FALSE(Got.Asked);
  EXPECT_EQ(Got.Embedded, (Images{{13}, {13, 20}}));
  ASSERT_EQ(Got.Lines.size(), 3U);
  EXPECT_EQ(Got.Lines[1],
            (FlagLine{{Tree.path("build.sh"), 4}, "F=-arch=compute_20"}));
  EXPECT_FALSE(Got.Lines[2].Active);
}

} // namespace
} // namespace smfit
