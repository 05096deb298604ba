#include "Fixing.h"

namespace smfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string Rule = "k.o: k.cu\n\tnvcc $(F) -c $<\n";

void expectMake(const std::string &Marked,
                const FlagRequest &Request = request({86}, "13.0")) {
  expectFix("Makefile", Marked + Rule, Request);
}

TEST(MakeFlags, ReplacesInPlaceAndRemovesTheRest) {
  expectMake("F = -O2 -arch sm_«13»«86» # not -arch=sm_10\n");
  expectMake("F = «-gencode arch=compute_10,code=sm_10 \\\r\n"
             "    -gencode \\\r\n      arch=compute_20,code=sm_20»"
             "«-gencode arch=compute_86,code=sm_86 \\\r\n   » -DA\r\n");
  expectMake("F = «-gencode=arch=compute_30,code=sm_30 \\\n"
             "    -gencode=arch=compute_50,code=[sm_50,compute_50]»"
             "«-gencode=arch=compute_86,code=[sm_86,compute_86]»\n");
  expectMake("F = -gencode arch=compute_75,code=sm_75"
             "«\nF += -gencode arch=compute_20,code=sm_20\n»«\n»",
             request({75}, "13.0"));
  expectMake("F = --gpu-architecture=compute_«20»«86» "
             "--gpu-code=«sm_20,sm_21,compute_20»«sm_86,compute_86»\n");
}

TEST(MakeFlags, EditsWhereTheValueIsSet) {
  expectMake("CC_ ?= «3.5»«8.6»\nN = 35\n"
             "F = -DN=$(N) -arch=sm_$(subst .,,$(CC_))\n");
  expectMake("L = «20 »«»75«»« 86»\n"
             "F = $(foreach a,$(L),-gencode arch=compute_$a,code=sm_$(a))\n");
  expectMake("L = «20 30»«86»\n"
             "F = $(patsubst %,--cuda-gpu-arch=sm_%,$(L))\n");
  expectMake("gen = -gencode arch=compute_$(1),code=sm_$(1)\n"
             "F = $(call gen,«35»«86»)\n");
  expectMake("V = compute_«20»«86»\nR = sm_«21»«86»\n"
             "F = -gencode arch=$(V),code=$(R)\n");
}

TEST(MakeFlags, KeepsNamesTrue) {
  auto Line = [](const std::string &Number) {
    return "GEN_SM" + Number + " := -gencode arch=compute_" + Number +
           ",code=sm_" + Number + "\n";
  };
  expectMake(Line("30") + "«»«" + Line("86") + "»" + Line("35") +
             "F = «$(GEN_SM30) $(GEN_SM35)»«$(GEN_SM86)»\n");
  expectMake(Line("75") + "«»«" + Line("86") + "»" +
             "F = $(GEN_SM75)«»« $(GEN_SM86)»\n");
  expectMake(Line("30") + Line("86") + "F = $(GEN_SM«30»«86»)\n");
}

TEST(MakeFlags, EditsTheModelOfAMissingMakefile) {
  std::string Makefile = "include site.mk\n" + Rule;
  Build Tree(
      {{"Makefile", Makefile}, {"site.mk.example", "F = -arch=sm_20\n"}});
  FlagFix Fix = Tree.fix();
  EXPECT_TRUE(Fix.Confirmed);
  EXPECT_THAT(Fix.Explanations, hasNote("in the place of site.mk"));
  EXPECT_EQ(Tree.snapshot(),
            (TestFiles{{"Makefile", Makefile},
                       {"site.mk.example", "F = -arch=sm_86\n"},
                       {"k.cu", ""}}));
}

TEST(MakeFlags, FollowsTheBranchThatTheToolkitTakes) {
  auto Branches = [](const std::string &Old, const std::string &New) {
    return "ifneq (,$(findstring release 4,$(shell nvcc --version)))\n"
           "F = -arch=sm_" +
           Old + "\nelse\nF = -arch=sm_" + New + "\nendif\n";
  };
  expectMake(Branches("20", "«30»«86»"));
  FlagRequest Old = request({13}, "4.2");
  Old.Only = true;
  Build Tree({{"Makefile", Branches("20", "30") + Rule}, {"README", ""}});
  EXPECT_THAT(
      fixFlags(Tree.load(), Old).Changes,
      ElementsAre(testing::Pair(testing::_, Branches("13", "30") + Rule)));
}

TEST(MakeFlags, FixesLinkingAndOtherGoals) {
  expectFix("Makefile",
            "L = -arch=sm_«20»«86»\napp: k.cu\n\tnvcc -arch=sm_86 -dc $<\n"
            "\tnvcc $(L) k.o\n\t@echo built with -arch=sm_20\n"
            "debug:\n\tnvcc -G -arch=sm_«20»«86» k.cu\n");
}

TEST(MakeFlags, GivesADeviceLinkTheArchitecturesOfItsCode) {
  expectFix("Makefile", "all:\n\tnvcc -arch=sm_«20»«86» -dc k.cu\n"
                        "\tnvcc«»« -arch=sm_86» -dlink k.o -o l.o\n"
                        "\tnvcc -lib k.o l.o\n\tnvcc k.o l.o\n");
  expectFix("Makefile", "F = -gencode arch=compute_75,code=sm_75"
                        "«»« -gencode arch=compute_86,code=sm_86»\n"
                        "all:\n\tnvcc $(F) -rdc=true -c k.cu\n\tnvcc -c h.cpp\n"
                        "\tnvcc«»« -gencode=arch=compute_75,code=sm_75 "
                        "-gencode=arch=compute_86,code=sm_86» k.o h.o\n");
  // Whole programs need no device link.
  expectFix("Makefile", "all:\n\tnvcc -arch=sm_«20»«86» -c k.cu\n\tnvcc k.o\n");
}

TEST(MakeFlags, ConfirmsABuildWhoseCudaIsSwitchedOff) {
  Build Tree({{"Makefile", "F = -arch=sm_20\nall:\nifdef USE_CUDA\n"
                           "\tnvcc $(F) k.cu\nendif\n"},
              {"k.cu", ""}});
  EXPECT_TRUE(Tree.fix().Confirmed);
  EXPECT_THAT(Tree.read("Makefile"), HasSubstr("F = -arch=sm_86\n"));
}

TEST(MakeFlags, FollowsRecursion) {
  Build Tree({{"Makefile", "all:\n\t$(MAKE) -C a GPU=sm_20\n"},
              {"a/Makefile", "F = -arch=$(GPU)\n" + Rule},
              {"a/k.cu", ""},
              {"old/Makefile", "F = -arch=sm_20\n" + Rule}});
  FlagFix Fix = Tree.fix();
  EXPECT_TRUE(Fix.Confirmed);
  EXPECT_EQ(Fix.Changes.size(), 1U);
  EXPECT_THAT(Tree.read("Makefile"), HasSubstr("GPU=sm_86"));
  EXPECT_THAT(Fix.Explanations, hasNote("left alone"));
}

TEST(MakeFlags, GivesAFirstFlagToNvccAlone) {
  expectFix("Makefile",
            "NVCC = nvcc\nall:\n\t$(CUDA)/bin/$(NVCC)«»« -arch=sm_86» k.cu\n");
  expectFix("Makefile", "NVCCFLAGS = -O2«»« -arch=sm_86» # fast\n"
                        "k.o: k.cu\n\tnvcc $(NVCCFLAGS) -c $<\n");
  expectFix("Makefile", "CC = nvcc\nCUDAFLAGS = -O2\nall:\n"
                        "\t$(CC)«»« -arch=sm_86» $(CUDAFLAGS) -dc k.cu\n"
                        "\tgcc $(CUDAFLAGS) -c h.c\n"
                        "\t$(CC)«»« -arch=sm_86» k.o h.o\n");
}

TEST(MakeFlags, UpdatesWhatAutoconfGenerated) {
  std::string Old = "-gencode=arch=compute_10,code=sm_10 ";
  std::string Kept = "-gencode=arch=compute_13,code=sm_13";
  auto Files = [&](const std::string &Gone, const std::string &Cut) {
    return TestFiles{
        {"m4/g.m4", "dnl don't use -arch=sm_10\nAS_IF([test x$F = x],\n"
                    "  [F=[\"" +
                        Gone + Kept + "\"]])\n"},
        {"configure",
         "if test x$F = x; then :\n  F=\"" + Gone + Kept + "\"\nfi\n"},
        {"config.status", "S[\"F\"]=\"" + Cut + Kept + "\"\n"},
        {"Makefile.in", "F = @F@\n" + Rule},
        {"Makefile", "F = " + Gone + Kept + "\n" + Rule},
        {"k.cu", ""}};
  };
  Build Tree(Files(Old, "-gencode=arch=comp\"\\\n\"ute_10,code=sm_10 "));
  FlagRequest Request = request({13}, "4.2");
  EXPECT_THAT(Tree.fix(Request).Changes, IsEmpty());
  Request.Drop = {{10, "it has no atomics"}};
  EXPECT_THAT(Tree.fix(Request).Explanations, hasNote("it has no atomics"));
  EXPECT_EQ(Tree.snapshot(), Files("", ""));
}

TEST(MakeFlags, FollowsASubstitutedValue) {
  auto Files = [](const std::string &Name) {
    return TestFiles{
        {"configure.ac", "AC_ARG_WITH([gpu], [], [gpu=$withval], [gpu=" + Name +
                             "])\nAC_SUBST([GPU], [$gpu])\n"},
        {"config.status", "S[\"GPU\"]=\"" + Name + "\"\n"},
        {"Makefile.in", "GPU = @GPU@\nF = -arch=$(GPU)\n" + Rule},
        {"Makefile", "GPU = " + Name + "\nF = -arch=$(GPU)\n" + Rule},
        {"k.cu", ""}};
  };
  Build Tree(Files("sm_20"));
  Tree.fix();
  EXPECT_EQ(Tree.snapshot(), Files("sm_86"));
}

TEST(MakeFlags, TellsWhatItCannotEdit) {
  Build Computed({{"Makefile", "F = -arch=sm_$(shell expr 19 + 1)\n" + Rule},
                  {"README", ""}});
  FlagFix Fix = Computed.fix();
  EXPECT_FALSE(Fix.Confirmed);
  ASSERT_THAT(Fix.Manual, hasNote("`-arch=sm_86`"));
  EXPECT_EQ(Fix.Manual[0].Where.Line, 1U);

  Build Outer({{"c.mk", "F = -O2 -arch=sm_20\n"},
               {"p/Makefile", "include ../c.mk\n" + Rule},
               {"p/k.cu", ""}});
  fs::path Inner = Outer.path("p");
  Fix = fixFlags(loadProject({&Inner, 1}, {}), request({86}, "13.0"));
  EXPECT_THAT(Fix.Changes, IsEmpty());
  EXPECT_THAT(Fix.Manual, hasNote("make it read: F = -O2 -arch=sm_86"));
}

TEST(FlagChoice, SuitsGpuAndToolkit) {
  std::string Ten = "F = -gencode arch=compute_«10»«20»,code=sm_«10»«21»\n";
  expectMake(Ten, request({21}, "8.0"));
  expectMake("F = -arch=sm_80\n", request({86}, "13.0"));
  expectMake("F = -arch=sm_«20»«80»\n", request({89}, "11.0"));
  expectMake("F = -gencode arch=compute_75,code=sm_75"
             "«»« -gencode arch=compute_75,code=compute_75»\n",
             request({90}, "10.2"));
  expectMake("F = -arch=sm_86«»« -gencode=arch=compute_80,code=sm_80»\n",
             request({80}, nullptr));
  expectMake("F = -arch=sm_«20»«75»\n", request({}, "13.0"));
  expectMake("F = -arch=«native»«sm_86»\n");
  expectMake("F = -arch=all\n");
}

TEST(FlagChoice, SaysWhenNoToolkitWillDo) {
  Build Tree({{"Makefile", "F = -arch=sm_10\n" + Rule}, {"README", ""}});
  EXPECT_THAT(Tree.fix(request({13, 90}, nullptr)).Manual,
              hasNote("`--target sm_13 --toolkit 6.5` and `--target sm_90"));
  EXPECT_THAT(Tree.fix(request({13}, "13.0")).Manual,
              hasNote("CUDA 13.0 cannot compile for sm_13"));
  EXPECT_THAT(Tree.fix().Explanations, hasNote("results may differ"));
}

TEST(Defines, AreChangedWhereTheyAreSet) {
  auto Makefile = [](const std::string &Tile, const std::string &Rows) {
    return "T ?= " + Tile +
           "\nU = 48\nF = -DTILE=$(T) -DMY_ROWS=8,ROWS=" + Rows +
           " -DU=$(U)\n" + Rule + "h.o:\n\tcc -D ROWS=" + Rows + " h.c\n";
  };
  Build Tree({{"Makefile", Makefile("48", "8")}, {"README", ""}});
  FlagFix Fix =
      changeDefines(Tree.load(), std::vector<DefineChange>{{"TILE", "48", "32"},
                                                           {"ROWS", "8", "4"}});
  Tree.apply(Fix);
  EXPECT_TRUE(Fix.Confirmed);
  EXPECT_EQ(Tree.read("Makefile"), Makefile("32", "4"));
}

TEST(Defines, AreLeftAloneIfMoreWouldChange) {
  for (std::string Flags :
       {"-DTILE=$(T) -DSIZE=$(T)", "-DTILE=$(shell echo 48)"}) {
    Build Tree(
        {{"Makefile", "T = 48\nF = " + Flags + "\n" + Rule}, {"README", ""}});
    FlagFix Fix = changeDefines(
        Tree.load(), std::vector<DefineChange>{{"TILE", "48", "32"}});
    EXPECT_THAT(Fix.Changes, IsEmpty());
    EXPECT_THAT(Fix.Manual, hasNote("-DTILE=32 in place of -DTILE=48"));
  }
}

} // namespace
} // namespace smfit
