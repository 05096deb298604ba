// Text that a rewrite moves, copies or writes must mean what it did.

#include "Ported.h"
#include "transforms/rewrites/Launch.h"

#include "llvm/ADT/StringRef.h"

namespace smfit {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string kernel(const std::string &Above, const std::string &Body,
                   const std::string &Sizes = "2, 128") {
  return Above +
         "\n__global__ void k(const int *__restrict__ in, int *out, int n) {\n"
         "const int t = threadIdx.x; int sum = 0;\n" +
         Body + "\nout[t] = sum;\n}\nvoid run(int *p, int *q, int n) { k<<<" +
         Sizes + ">>>(p, q, n); }";
}

TEST(Meanings, PrivatizeBracketsAProduct) {
  EXPECT_THAT(
      ported(
          proposePrivatize,
          kernel("const unsigned NX = 8, NY = 5;",
                 "__shared__ int y[128 * NX * NY]; int first = t * NX * NY;\n"
                 "for (int i = first; i < first + NX * NY; i++) y[i] = in[i];\n"
                 "for (int i = first; i < first + NX * NY; i++) sum += y[i];"))
          .text(),
      HasSubstr("y[i % ((int)NX * (int)NY)]"));
}

TEST(Meanings, AConstantWithTwoIsWrittenAsANumber) {
  auto Text = [](const std::string &Counter) {
    return ported(
               proposePrivatize,
               kernel("const int T = 128;",
                      "__shared__ int y[40 * T];\n"
                      "for (int i = t; i < 40 * T; i += T) y[i] = in[i];\n"
                      "for (int " +
                          Counter +
                          " = 0; sum < n;)\n"
                          "  for (int i = t; i < 5120; i += 128) sum += y[i];"))
        .text();
  };
  EXPECT_THAT(Text("r"), HasSubstr("sum += y[i / T]"));
  EXPECT_THAT(Text("T"), HasSubstr("sum += y[i / 128]"));
}

std::string walked(const std::string &Above, const std::string &Value,
                   const std::string &Between) {
  return kernel("const int N = 6000;\n" + Above,
                "__shared__ int taps[N];\n"
                "for (int i = t; i < 6000; i += 128) taps[i] = " +
                    Value + ";\n__syncthreads();\n" + Between +
                    "\nfor (int j = 0; j < 6000; j++) sum += taps[j];");
}

TEST(Meanings, StripMineRefusesNamesThatAreHiddenAtTheLoop) {
  std::string Above = "enum { scale = 2 }; typedef float real;\n"
                      "#define SCALED(x) ((x) * scale)";
  std::string Value = "(real)SCALED(in[i])";
  EXPECT_EQ(refusal(proposeStripMine, walked(Above, Value, "int i = 1;")),
            "accepted");
  for (const char *Between :
       {"int scale = t;", "typedef int real;", "enum { N };"})
    EXPECT_THAT(refusal(proposeStripMine, walked(Above, Value, Between)),
                HasSubstr("means something else from here on"))
        << Between;
}

TEST(Meanings, StripMineKeepsTheTypeThatAutoDeduces) {
  auto Verdict = [](const std::string &Type) {
    return refusal(
        proposeStripMine,
        walked("", "in[i]",
               "if (t > 99) return;\nauto key = (" + Type + ")in[t];"),
        {.Target = 20});
  };
  EXPECT_THAT(Verdict("char"), HasSubstr("the initialiser of 'key'"));
  EXPECT_THAT(Verdict("float"), Not(HasSubstr("the initialiser")));
}

TEST(Meanings, StripMineNeedsTheFirstThreadToAskTheBlock) {
  EXPECT_THAT(
      refusal(
          proposeStripMine,
          kernel("",
                 "__shared__ int taps[6000];\nif (t == 0) return;\n"
                 "for (int i = t - 1; i < 6000; i += 127) taps[i] = in[i];\n"
                 "__syncthreads();\nfor (int r = 0; r < t % 3; r++)\n"
                 "  for (int j = 0; j < 6000; j++) sum += taps[j];")),
      HasSubstr("whether to go round again"));
}

std::string cutInTwo(const std::string &Above, const std::string &Before,
                     const std::string &After) {
  return kernel(Above, Before +
                           "\n__shared__ int a[3000], b[3000];\n"
                           "a[t] = in[t]; __syncthreads();\n"
                           "sum = a[in[t]]; __syncthreads();\n"
                           "b[t] = sum; __syncthreads();\nsum = b[in[t]];\n" +
                           After);
}

TEST(Meanings, SplitRepeatsWhatOnlyATypeOrAMacroNames) {
  std::string Above =
      "const int R = 1;\n#define SCALED(v) times<R>(v)\n"
      "template <int M> __device__ int times(int v) { return M * v; }";
  auto Copies = [&](const std::string &Before, const std::string &After) {
    std::string Text =
        ported(proposeSplit,
               cutInTwo(Above, "const int R = 3;" + Before, After))
            .text();
    return llvm::StringRef(Text).count("const int R = 3;");
  };
  EXPECT_EQ(Copies("", ""), 1U);
  EXPECT_EQ(Copies("enum { W = 2 * R };", "sum *= W;"), 2U);
  EXPECT_EQ(Copies("", "sum = SCALED(sum);"), 2U);
}

TEST(Meanings, SplitDoesNotCarryAPointerOfTwoSpaces) {
  std::string Source =
      "template <bool Staged>" + cutInTwo("",
                                          "__shared__ int w[128]; const int "
                                          "*p; if (Staged) p = w; else p = in;",
                                          "sum += p[t];");
  Source.replace(Source.find("k<<<"), 1,
                 "k<true><<<2, 128>>>(p, q, n); k<false>");
  EXPECT_THAT(refusal(proposeSplit, Source),
              HasSubstr("shared in some instantiations and global in others"));
}

TEST(Meanings, ALauncherGetsTheConstantsBehindAMacro) {
  std::string Text =
      ported(proposeSpill,
             kernel("const int R = 1;\n#define CAP (R * 100)",
                    "const int R = 50; __shared__ int a[CAP]; sum = a[t]++;"))
          .text();
  EXPECT_THAT(Text.substr(Text.find("k_spilled")),
              HasSubstr("const int R = 50;"));
}

TEST(Meanings, ALaunchWorksOutGlobalSizesBeforeItCallsForArguments) {
  auto Text = [](const std::string &Local) {
    return ported(
               proposeSpill,
               "namespace app { int blocks = 1; int refine();\n"
               "__global__ void k(int n) { __shared__ int a[5000]; a[n]++; }\n"
               "void run() { " +
                   Local + " k<<<blocks, 64>>>(refine()); } }")
        .text();
  };
  EXPECT_THAT(Text(""), HasSubstr("dim3 smfit_g = blocks;"));
  EXPECT_THAT(Text("int blocks = 2;"),
              HasSubstr("k_spilled(blocks, 64, 0, 0, refine());"));
}

/// Whether the launch in \p Body, in a file of its own, keeps its sizes first.
bool keepsOrder(const std::string &Above, const std::string &Body) {
  std::string Text =
      portedFiles(
          proposeSpill,
          {{"main.cu",
            "__global__ void k(int n) { __shared__ int a[5000]; a[n]++; }"},
           {"run.cu", "__global__ void k(int n);\nint outer, f(), g(int &);\n"
                      "template <int M> int h();\n" +
                          Above + "\nvoid run(int n, int m) { " + Body +
                          "; }"}})
          .Files.at("run.cu");
  EXPECT_THAT(Text, HasSubstr("k_spilled("));
  return Text.find("dim3 smfit_g = ") != std::string::npos;
}

TEST(Meanings, ALaunchWorksOutItsSizesBeforeAMacroWithEffects) {
  for (const auto &[Above, Body] : std::map<std::string, std::string>{
           {"#define NEXT n++", "k<<<n, 64>>>(NEXT)"},
           {"#define STEP(x) (x += 1)\n#define NEXT STEP(n)",
            "k<<<n, 64>>>(NEXT)"},
           {"#define NEXT g(n)", "k<<<n, 64>>>(NEXT)"},
           {"#define NEXT f()", "k<<<outer, 64>>>(NEXT)"},
           {"#define IT n", "k<<<n, 64>>>(g(IT))"},
           {"#define GRID ++n", "k<<<GRID, 64>>>(n)"},
           {"#if 0\n#define NEXT n++\n#else\n#define NEXT n\n#endif",
            "k<<<n, 64>>>(NEXT)"},
           {"#define GO(n, a) k<<<n, 64>>>(a)", "GO(n, n++)"},
           {"#define GO(b, a) k<<<b, 64>>>(a)\n#define VIA(a) GO(n, a)",
            "VIA(g(n))"},
           {"// A pointer.", "int *p = &n; k<<<n, 64>>>(g(*p))"},
           {"// A reference.", "int &r = n; k<<<n, 64>>>(g(r))"},
           {"// A read through one.", "int *p = &outer; k<<<*p, 64>>>(f())"},
           {"// A template.", "k<<<outer, 64>>>(h<2>())"},
           {"// A lambda.",
            "auto next = [&] { return n++; }; k<<<n, 64>>>(next())"}})
    EXPECT_TRUE(keepsOrder(Above, Body)) << Above << "\n" << Body;
}

TEST(Meanings, ALaunchWithHarmlessMacrosStaysOneCall) {
  for (const auto &[Above, Body] : std::map<std::string, std::string>{
           {"#define UP(a, b) ((a + b - 1) / b)\n#define GRID UP(int(n), 64)",
            "k<<<GRID, 64>>>(n)"},
           {"#define T 64\n#define NEXT f()", "k<<<n, T>>>(NEXT)"},
           {"#define NEXT g(m)", "k<<<n, 64>>>(NEXT)"},
           {"#define GO(b, a) k<<<b, 64>>>(a)", "GO(n, n + 1)"},
           {"// A comparison.", "k<<<n < 5 ? n : 5, 64>>>(m)"}})
    EXPECT_FALSE(keepsOrder(Above, Body)) << Above << "\n" << Body;
}

TEST(Meanings, ASizeIsNotRespelledWhereAMacrosConstantIsHidden) {
  auto Verdict = [](const std::string &Local) {
    return refusal(proposePrivatize,
                   kernel("const int R = 40;\n#define CAP (128 * R)",
                          "__shared__ int y[CAP];\n"
                          "for (int i = t; i < 5120; i += 128) y[i] = in[i];\n"
                          "for (int i = t; i < 5120; i += 128) sum += y[i];\n"
                          "{ const int " +
                              Local + " = 2; sum += sizeof(y); }"));
  };
  EXPECT_EQ(Verdict("S"), "accepted");
  EXPECT_THAT(Verdict("R"), HasSubstr("cannot be respelled"));
}

TEST(Meanings, UnbuiltCodeMayReachAnArrayThroughAChainOfMacros) {
  EXPECT_THAT(
      refusal(proposePrivatize,
              kernel("#define PEEK FIRST\n#define FIRST p[0]",
                     "__shared__ int y[5120]; int *p = y;\n"
                     "for (int i = t; i < 5120; i += 128) p[i] = in[i];\n"
                     "for (int i = t; i < 5120; i += 128) sum += p[i];\n"
                     "#ifdef CHECK\nsum += PEEK;\n#endif")),
      HasSubstr("code that this build leaves out uses 'y'"));
}

TEST(Meanings, NoCopyOfAFunctionGetsAStaticOfItsOwn) {
  EXPECT_THAT(refusal(proposeDynamic,
                      kernel("", "static int calls; __shared__ int a[5000];\n"
                                 "a[n] = calls++; sum = a[n];")),
              HasSubstr("would not share 'calls'"));
  EXPECT_THAT(
      refusal(
          proposeSpill,
          kernel(
              "__device__ int f() { static int calls; __shared__ int a[5000];"
              " return a[calls++]++; }\n"
              "__global__ void other() { f(); }",
              "sum = f();")),
      HasSubstr("would not share 'calls'"));
}

TEST(Meanings, ADefaultArgumentIsNotSpelledOutWhereItWouldDiffer) {
  auto Verdict = [](const std::string &Default, const std::string &After) {
    return refusal(
        proposeFoldedGrid,
        kernel(
            "#define BIAS 1\ntemplate <int M> __device__ int plane(int by = " +
                Default + ") { return blockIdx.z * by; }\n" + After,
            "sum = plane<128>();", "dim3(1, 1, 2), 128"));
  };
  EXPECT_EQ(Verdict("BIAS", ""), "accepted");
  EXPECT_THAT(Verdict("BIAS", "#undef BIAS\n#define BIAS 2"),
              HasSubstr("this default argument"));
  EXPECT_THAT(Verdict("M", ""), HasSubstr("this default argument"));
}

TEST(Meanings, ANewParameterCapturesNoOverload) {
  auto Verdict = [](const std::string &Other) {
    return refusal(
        proposeFoldedGrid,
        kernel("__device__ int flat() { return blockIdx.z; }\n" + Other,
               "sum = flat();", "dim3(1, 1, 2), 128"));
  };
  EXPECT_EQ(Verdict("__device__ int flat(int x) { return x; }"), "accepted");
  EXPECT_THAT(
      Verdict("template <class V> __device__ int flat(V v) { return v.x; }"),
      HasSubstr("could be taken for an overload"));
}

TEST(Meanings, HalvingHoistsNothingAboveAMacroThatNamesAnother) {
  std::string Text =
      ported(
          proposeHalvedBlock,
          kernel(
              "const int R = 2;\n#define SCALED(v) times<R>(v)\n"
              "template <int M> __device__ int times(int v) { return M * v; }",
              "__shared__ int s[1024];\ns[t] = SCALED(in[t]);\nconst int R = "
              "5;\n"
              "__syncthreads();\nsum = s[1023 - t] + R;",
              "1, 1024"))
          .text();
  EXPECT_LT(Text.find("SCALED(in[t])"), Text.find("const int R = 5;"));
}

TEST(Meanings, HalvingMindsAVariableWhoseTypeIsTaken) {
  auto Source = [](const std::string &Value) {
    return kernel("double v;",
                  "int v = in[t];\n__syncthreads();\n__typeof__(v) half = " +
                      Value + "; sum = half / 2;",
                  "1, 1024");
  };
  std::string Text = ported(proposeHalvedBlock, Source("t")).text();
  EXPECT_THAT(Text.substr(Text.find("__syncthreads")),
              HasSubstr("v = v_pair["));
  EXPECT_THAT(refusal(proposeHalvedBlock, Source("7")),
              HasSubstr("takes the type of 'v'"));
}

TEST(Meanings, AMovedArgumentWhoseTypeIsTakenIsCopied) {
  auto Text = [](const std::string &More) {
    return ported(proposeMovedArguments,
                  "struct Big { int v[100]; };\n"
                  "__global__ void k(Big b, int *out) { *out = b.v[1];" +
                      More + "}\nvoid run(Big b) { k<<<1, 1>>>(b, 0); }")
        .text();
  };
  EXPECT_THAT(Text(""), HasSubstr("&b = "));
  EXPECT_THAT(Text("*out += sizeof(__typeof__(b));"), Not(HasSubstr("&b = ")));
}

} // namespace
} // namespace smfit
