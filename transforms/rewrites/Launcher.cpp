#include "transforms/rewrites/Launcher.h"

#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/Declarations.h"
#include "transforms/rewrites/EvaluationOrder.h"
#include "transforms/support/Words.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {

using namespace clang;
using llvm::formatv;
using MentionRole = Mention::Role;

static bool hasParameters(const Mention &Kernel) {
  std::string List = Kernel.File->spelling(Kernel.Open + 1, Kernel.Close);
  return !List.empty() && List != "void";
}

static void requireReroutable(const Mention &Each, const KernelSource &Source,
                              const Mention &Own) {
  const SourceFile &File = *Each.File;
  if (Each.Kind == MentionRole::Definition && &Each != &Own)
    throw Refusal{Each.where(),
                  "another function of this name is defined here, and "
                  "their launches cannot be told apart"};
  if (Each.declares() && (File.Tokens[Each.Name].InDirective ||
                          File.hasConditionals(File.Tokens[Each.Open].Offset,
                                               File.Tokens[Each.Close].Offset)))
    throw Refusal{Each.where(),
                  "its parameters are written in a macro or under #if"};
  if (Each.Kind == MentionRole::Launch &&
      File.hasConditionals(File.Tokens[Each.Name].Offset,
                           File.Tokens[Each.Open].Offset))
    throw Refusal{Each.where(), "this launch's sizes are chosen by #if"};
  if (Each.Kind != MentionRole::Other ||
      File.Tokens[Each.Name - 1].Text == "include")
    return;
  // In code that this build leaves out, a cast or a launch call gives it away.
  bool IsPassed = Each.Name >= 3 &&
                  (File.spelling(Each.Name - 2, Each.Name).ends_with("*)") ||
                   File.Tokens[Each.Name - 2].Text.starts_with("cudaLaunch"));
  for (const Instance &In : Source.instances())
    if (IsPassed || In.Model->AddressTaken ||
        llvm::any_of(In.Model->Launches, [&](const Launch &Site) {
          return Site.Where.File == File.Path &&
                 Site.Where.Line == Each.where().Line;
        }))
      throw Refusal{Each.where(),
                    "the kernel is passed on here, by its address or "
                    "to a macro, so its launches cannot be changed"};
}

/// Whether the driver API or another language may look the kernel up by its
/// name.
static bool mayBeLoaded(const KernelSource &Source) {
  const Analysis &Project = Source.project();
  auto IsLaunched = [](const Kernel &Each) { return !Each.Launches.empty(); };
  if (llvm::none_of(Project.programs()[0].Kernels, IsLaunched) ||
      (Source.written().isExternC() && !IsLaunched(*Source.worst().Model)))
    return true;
  return llvm::any_of(Project.sources().Files, [&](const std::string &Path) {
    std::string Text = Project.sources().read(Path).value_or("");
    return llvm::any_of(Source.instances(), [&](const Instance &In) {
      return Text.find('"' + In.Model->Mangled + '"') != std::string::npos;
    });
  });
}

Launcher::Launcher(Editor &Edits, const KernelSource &Source,
                   const std::string &Suffix)
    : Edits(Edits), Source(Source), Name(Source.name() + "_" + Suffix),
      Mentions(mentionsOf(Edits, Source)) {
  const Mention &Own = definitionIn(Mentions, Source);
  for (const Mention &Each : Mentions)
    requireReroutable(Each, Source, Own);
  if (mayBeLoaded(Source))
    throw Refusal{Source.where(), "other code may load the kernel by its name"};
  if (isa<CXXMethodDecl>(Source.written()) || Own.AfterName != Own.Name + 1)
    throw Refusal{Source.where(),
                  "it is a member of a class, or an explicit specialisation"};
  requireFree(Name);
}

void Launcher::requireFree(const std::string &NewName) const {
  for (const Instance &In : Source.instances())
    if (const auto &Names = In.Parsed->context().Idents;
        Names.find(NewName) != Names.end())
      throw Refusal{Source.where(), "the name " + named(NewName) + " is taken"};
}

std::string Launcher::kernel(const std::string &Suffix) const {
  if (!Suffix.empty())
    requireFree(Source.name() + Suffix);
  const FunctionTemplateDecl *Template =
      Source.written().getDescribedFunctionTemplate();
  if (!Template)
    return Source.name() + Suffix;
  Lines Names;
  for (const NamedDecl *Each : *Template->getTemplateParameters()) {
    if (Each->getName().empty())
      throw Refusal{Source.where(),
                    "one of its template parameters has no name"};
    Names.push_back(Each->getNameAsString() +
                    (Each->isParameterPack() ? "..." : ""));
  }
  return Source.name() + Suffix + "<" + llvm::join(Names, ", ") + ">";
}

static std::string parameterName(const ParmVarDecl &Parameter) {
  return Parameter.getName().empty()
             ? "smfit_unused" +
                   std::to_string(Parameter.getFunctionScopeIndex())
             : Parameter.getNameAsString();
}

std::string Launcher::arguments() const {
  Lines Names;
  for (const ParmVarDecl *Each : Source.written().parameters())
    Names.push_back(parameterName(*Each) +
                    (Each->isParameterPack() ? "..." : ""));
  return llvm::join(Names, ", ");
}

std::string Launcher::launch(const std::string &GridCode,
                             const std::string &SharedCode,
                             const std::string &First,
                             const std::string &Suffix) const {
  std::string Own = arguments();
  return formatv("{0}<<<{1}, {2}, {3}, {4}>>>({5}{6}{7});", kernel(Suffix),
                 GridCode, Block, SharedCode, Stream, First,
                 First.empty() || Own.empty() ? "" : ", ", Own);
}

void Launcher::addKernelParameter(const std::string &Parameter,
                                  const std::string &Header,
                                  const std::string &InDefinition) {
  Edits.include(*definitionIn(Mentions, Source).File,
                kernelBody(Edits, Source).Begin, Header);
  for (const Mention &Each : Mentions) {
    if (!Each.declares())
      continue;
    const SourceFile &File = *Each.File;
    const Token &Open = File.Tokens[Each.Open],
                &Next = File.Tokens[Each.Open + 1];
    Edits.include(File, Open.Offset, Header);
    const std::string &Text =
        Each.Kind == MentionRole::Definition && !InDefinition.empty()
            ? InDefinition
            : Parameter;
    if (!hasParameters(Each))
      Edits.replace({&File, Open.End, File.Tokens[Each.Close].Offset}, Text);
    else if (File.lineEnd(Open.Offset) < Next.Offset)
      Edits.insert(File, Next.Offset,
                   Text + ",\n" + File.indentationAt(Next.Offset));
    else
      Edits.insert(File, Next.Offset, Text + ", ");
  }
}

/// The launcher's counterpart of one declaration of the kernel.
std::string Launcher::head(const Mention &Kernel) const {
  const SourceFile &File = *Kernel.File;
  const std::vector<Token> &Tokens = File.Tokens;
  std::string Indentation = File.indentationAt(Tokens[Kernel.First].Offset),
              Text;
  size_t Qualified = Kernel.Name;
  while (Qualified >= Kernel.First + 2 && Tokens[Qualified - 1].Text == "::")
    Qualified -= 2;
  for (size_t Index = Kernel.First; Index < Qualified; ++Index) {
    std::string_view Word = Tokens[Index].Text;
    if (Word == "template" && Tokens[Index + 1].Text == "<") {
      size_t Close = closingBracket(Tokens, Index + 1).value_or(Index);
      Text += File.spelling(Index, Close + 1) + "\n" + Indentation;
      Index = Close;
    } else if (Word == "template" || Word == "extern" || Word == "\"C\"" ||
               Word == "static" || Word == "inline") {
      Text += std::string(Word) + " ";
    }
  }
  Text +=
      formatv("void {0}{1}{2}(dim3 {3}, dim3 {4}, size_t {5}, cudaStream_t {6}",
              File.spelling(Qualified, Kernel.Name), Name,
              File.spelling(Kernel.Name + 1, Kernel.AfterName), Grid, Block,
              Shared, Stream);
  return Text + parameters(Kernel);
}

/// The kernel's parameters and their closing bracket, to follow others.
std::string Launcher::parameters(const Mention &Kernel) const {
  if (!hasParameters(Kernel))
    return ")";
  const SourceFile &File = *Kernel.File;
  const std::vector<Token> &Tokens = File.Tokens;
  std::string Indentation = File.indentationAt(Tokens[Kernel.First].Offset);
  std::string List = File.spelling(Kernel.Open + 1, Kernel.Close);
  if (Kernel.Kind == MentionRole::Definition)
    for (const ParmVarDecl *Each : llvm::reverse(Source.written().parameters()))
      if (Each->getName().empty())
        List.insert(Edits.spanOf(*Source.worst().Parsed, Each->getLocation(),
                                 "a parameter")
                            .Begin -
                        Tokens[Kernel.Open + 1].Offset,
                    " " + parameterName(*Each));
  // Later lines keep their indentation, so the first takes theirs.
  size_t Break = File.lineEnd(Tokens[Kernel.Open + 1].Offset);
  size_t Second = File.tokenAt(Break);
  return ",\n" +
         (Second < Kernel.Close ? File.indentationAt(Tokens[Second].Offset)
                                : Indentation + "    ") +
         List + ")";
}

std::string Launcher::kernelHead(const std::string &Suffix,
                                 const std::string &Parameter) const {
  const Mention &Own = definition();
  const SourceFile &File = *Own.File;
  Span Whole = Edits.spanOf(*Source.worst().Parsed,
                            Source.written().getSourceRange(), "the kernel");
  if (Whole.Begin < File.Tokens[Own.First].Offset ||
      File.Tokens[Own.Name - 1].Text == "::")
    throw Refusal{Source.where(),
                  "its head holds a directive, or a qualified name"};
  return File.spelling(Own.First, Own.Name + 1) + Suffix + "(" + Parameter +
         parameters(Own) +
         File.Text.substr(
             File.Tokens[Own.Close].End,
             File.Tokens[File.tokenAt(kernelBody(Edits, Source).Begin) - 1]
                     .End -
                 File.Tokens[Own.Close].End);
}

void Launcher::addBelowKernel(const Lines &Code) {
  llvm::append_range(Below, Code);
}

void Launcher::reroute(const Mention &Site) {
  const SourceFile &File = *Site.File;
  const std::vector<Token> &Tokens = File.Tokens;
  Lines Sizes;
  size_t Start = Site.AfterName + 1;
  for (size_t End : itemEnds(File, Site.AfterName, Site.Open - 1))
    Sizes.push_back(File.spelling(std::exchange(Start, End + 1), End));
  if (Sizes.size() < 2 || Sizes.size() > 4)
    throw Refusal{Site.where(), "this launch's sizes come from a macro"};
  Sizes.resize(4, "0");

  if (orderMatters(Edits, Source, Site)) {
    static const std::set<std::string_view> Openers = {";",    "{", "}", ")",
                                                       "else", ":", "do"};
    const Token &Before = Tokens[Site.First - 1];
    bool IsStatement = Openers.contains(Before.Text) ||
                       (Before.InDirective && !Tokens[Site.Name].InDirective);
    bool EndsThere =
        Site.Close + 1 == Tokens.size() || Tokens[Site.Close + 1].Text == ";" ||
        Tokens[Site.Close + 1].InDirective != Tokens[Site.Close].InDirective ||
        Tokens[Site.Close + 1].StartsDirective;
    if (!IsStatement || !EndsThere)
      throw Refusal{Site.where(),
                    "this launch is part of an expression, and its sizes "
                    "must be worked out before its arguments"};
    std::string Locals;
    static constexpr const char *Types[] = {"dim3", "dim3", "size_t",
                                            "cudaStream_t"};
    for (auto [Size, Type, Local] :
         llvm::zip(Sizes, Types,
                   std::array{"smfit_g", "smfit_b", "smfit_n", "smfit_s"}))
      if (Size != "0")
        Locals +=
            formatv("{0} {1} = {2}; ", Type, Local, std::exchange(Size, Local));
    Edits.insert(File, Tokens[Site.First].Offset, "do { " + Locals);
    Edits.insert(File, Tokens[Site.Close].End, "; } while (0)");
  }
  Edits.replace({&File, Tokens[Site.Name].Offset, Tokens[Site.Name].End}, Name);
  bool HasArguments = Site.Close > Site.Open + 1;
  bool Continues = Tokens[Site.Open].End == Tokens[Site.Open + 1].Offset;
  Edits.replace({&File, Tokens[Site.AfterName - 1].End, Tokens[Site.Open].End},
                "(" + llvm::join(Sizes, ", ") +
                    (!HasArguments ? ""
                     : Continues   ? ", "
                                   : ","));
}

std::vector<Note> Launcher::write(const std::string &Comment,
                                  const Lines &Body) {
  for (const Mention &Each : Mentions) {
    const SourceFile &File = *Each.File;
    std::string Indentation =
        File.indentationAt(File.Tokens[Each.First].Offset);
    if (Each.Kind == MentionRole::Launch) {
      reroute(Each);
    } else if (Each.Kind == MentionRole::Declaration) {
      Edits.insertAfter(File, File.Tokens[Each.Close + 1].End,
                        {head(Each) + ";"}, Indentation);
    } else if (Each.Kind == MentionRole::Definition) {
      size_t End = kernelBody(Edits, Source).End, Next = File.tokenAt(End);
      if (Next < File.Tokens.size() && File.Tokens[Next].Text == ";")
        End = File.Tokens[Next].End;
      Lines Function = Below;
      llvm::append_range(Function, Lines{"", "// " + Comment, head(Each), "{"});
      for (const std::string &Line : Body)
        Function.push_back("\t" + Line);
      Function.emplace_back("}");
      Edits.insertAfter(File, End, Function, Indentation,
                        indentationStep(Edits, Source));
    }
  }
  std::vector<Note> Notes;
  for (const Mention &Each : unbuiltLaunches(Mentions, Source))
    Notes.push_back({Each.where(),
                     "this launch is ported like the others, but this build "
                     "does not compile it, so it was not checked"});
  return Notes;
}

} // namespace smfit
