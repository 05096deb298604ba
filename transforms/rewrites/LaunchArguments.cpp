// Passes the arguments for which a launch has no room through global memory:
//
//   __global__ void k(Big b, int n) {   __global__ void k(Arguments a, int n) {
//                                         const Big &b = reader.next<Big>();
//
// The launcher copies them to memory that belongs to this launch alone. A
// thread that may change an argument gets a copy of its own, as it had.

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/Cost.h"
#include "transforms/rewrites/Launch.h"
#include "transforms/rewrites/Launcher.h"
#include "transforms/rewrites/Meanings.h"
#include "transforms/rewrites/SpillMemory.h"
#include "transforms/rewrites/Statements.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {

using namespace clang;

/// By position. The new parameter takes the place of the first.
using MovedParameters = std::set<unsigned>;

static bool argumentsFit(const Instance &In, const MovedParameters &Moved,
                         uint64_t Spare) {
  uint64_t Bytes = Spare;
  for (auto [Index, Own] : llvm::enumerate(In.Model->Parameters))
    if (!Moved.contains(Index))
      Bytes = llvm::alignTo(Bytes, Own.Align) + Own.Size;
    else if (Index == *Moved.begin())
      Bytes = llvm::alignTo(Bytes, 8) + 8;
  return Bytes <= In.Limits->ParameterBytes;
}

/// The largest first, and of equals the last. Pointers go after numbers, since
/// a compiler knows most about those that it is passed.
static MovedParameters parametersToMove(const KernelSource &Source) {
  std::vector<std::tuple<uint64_t, bool, unsigned>> Order;
  for (const Instance &In : Source.instances())
    for (auto [Index, Own] : llvm::enumerate(In.Function->parameters())) {
      if (Own->getType()->isReferenceType())
        continue;
      bool IsPointer = Own->getType()->isPointerType();
      Order.emplace_back(IsPointer ? 0 : In.Model->Parameters[Index].Size,
                         !IsPointer, Index);
    }
  std::ranges::sort(Order, std::greater());
  MovedParameters Moved;
  for (const auto &[Bytes, IsNumber, Index] : Order) {
    Moved.insert(Index);
    // A rewrite of its shared memory may have to add a parameter.
    if (llvm::all_of(Source.instances(), [&](const Instance &In) {
          return argumentsFit(In, Moved,
                              sharedFits(*In.Model, *In.Limits) ? 0 : 96);
        }))
      break;
  }
  return Moved;
}

static bool hasMutablePart(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return Class && Class->hasMutableFields();
}

/// Whether a callee gets a part of it, as a pointer or a reference to const.
static bool isLentToRead(const Naming &Name) {
  for (StmtPath Path = Name.Path; Path.size() > 1; Path = Path.drop_back()) {
    const Stmt *Around = Path.end()[-2];
    QualType Lent = cast<Expr>(Path.back())->getType();
    if (isa<CallExpr>(Around))
      return Lent->isPointerType() && Lent->getPointeeType().isConstQualified();
    const auto *Unary = dyn_cast<UnaryOperator>(Around);
    if (!isa<ImplicitCastExpr, ParenExpr, MemberExpr, ArraySubscriptExpr>(
            Around) &&
        !(Unary && Unary->getOpcode() == UO_AddrOf))
      break;
    if (const auto *Member = dyn_cast<MemberExpr>(Around);
        Member && Member->getType()->isPointerType())
      break;
  }
  return false;
}

/// Whether all threads can read the one copy in global memory.
static bool isOnlyRead(const Instance &In, const ParmVarDecl &Parameter) {
  return !hasMutablePart(Parameter.getType()) &&
         llvm::all_of(
             namingsIn(In.Function->getBody()), [&](const Naming &Each) {
               return Each.Variable != &Parameter ||
                      Each.Kind == Naming::Effect::Read || isLentToRead(Each);
             });
}

/// Whether it is a number that is read in one place, outside loops. A copy made
/// at the top would only hold registers until then. Another build may take it
/// by reference where a call or a macro gets it.
static bool isNumberReadOnce(const Instance &In, const ParmVarDecl &Parameter,
                             const Span &Body) {
  std::vector<Naming> Names = namingsIn(In.Function->getBody());
  std::erase_if(Names, [&](auto &Each) { return Each.Variable != &Parameter; });
  const std::string Text = Body.text();
  if (!Parameter.getType()->isArithmeticType() || Names.size() != 1 ||
      Parameter.getBeginLoc().isMacroID() ||
      Names[0].Path.back()->getBeginLoc().isMacroID() ||
      std::ranges::count(tokenize(Text), Parameter.getNameAsString(),
                         &Token::Text) != 1)
    return false;
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Names[0].Path.end()[-2]);
  return Cast && Cast->getCastKind() == CK_LValueToRValue &&
         llvm::none_of(
             Names[0].Path,
             llvm::IsaPred<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt,
                           LambdaExpr, CallExpr, CXXConstructExpr>);
}

/// Whether every build and instantiation has the same statements as these.
static bool hasOneBody(Editor &Edits, const KernelSource &Source) {
  Span Body = kernelBody(Edits, Source);
  return !Source.worst().Function->isTemplateInstantiation() &&
         !Body.File->hasConditionals(Body.Begin, Body.End) &&
         !Source.macros().variesIn(Body.text());
}

static std::string readerStatement(Editor &Edits, const KernelSource &Source,
                                   unsigned Index, std::vector<Note> &Notes) {
  const ParmVarDecl &Written = *Source.written().getParamDecl(Index);
  const Instance &Worst = Source.worst();
  Location Where = Worst.Parsed->locate(Written.getLocation());
  if (Written.getName().empty())
    throw Refusal{Where, "this parameter has no name"};
  // The one copy would be a reference to const.
  WordSet Words = Source.macros().wordsIn(kernelBody(Edits, Source).text());
  bool IsTypeTaken =
      asksForType(Words) && Words.contains(Written.getNameAsString());
  bool IsShared = true, IsRecord = false;
  bool IsReadLate = Source.project().settings().Forms >= Edition::Third &&
                    hasOneBody(Edits, Source);
  for (const Instance &In : Source.instances()) {
    const ParmVarDecl &Own = *In.Function->getParamDecl(Index);
    bool IsRead = !IsTypeTaken && isOnlyRead(In, Own);
    if (!IsRead && !Own.getType().isTriviallyCopyableType(Own.getASTContext()))
      throw Refusal{Where, "threads may change " + named(Own.getName()) +
                               ", and its type has a copy constructor or a "
                               "destructor of its own"};
    IsShared &= IsRead;
    IsReadLate &= isNumberReadOnce(In, Own, kernelBody(Edits, Source));
    IsRecord |= Own.getType()->isRecordType();
  }
  VariableText Text = variableText(Edits, Worst, Written);
  if (size_t At = Text.Before.find("__grid_constant__");
      At != std::string::npos)
    Text.Before.erase(At, std::strlen("__grid_constant__"));
  if (!Text.After.empty())
    throw Refusal{Where, named(Text.Name) + " is written as an array"};
  if (IsRecord && !IsShared)
    Notes.push_back({Where, "each thread copies " + named(Text.Name) +
                                ", since it may change it"});
  std::string Declared = Text.declared(Text.Name);
  if ((IsRecord || IsReadLate) && IsShared)
    Declared = (Written.getType().isLocalConstQualified() ? "" : "const ") +
               Text.declared("&" + Text.Name);
  return llvm::formatv("{0} = smfit_reader.next<{1}>();", Declared,
                       Text.type());
}

static void replaceParameters(Editor &Edits, const KernelSource &Source,
                              const Mention &Head,
                              const MovedParameters &Moved) {
  const SourceFile &File = *Head.File;
  std::vector<size_t> Ends;
  for (size_t Index = Head.Open + 1; Index <= Head.Close; ++Index)
    if (std::string_view Text = File.Tokens[Index].Text;
        Text == "," || Index == Head.Close)
      Ends.push_back(Index);
    else if (Text == "(" || Text == "[" || Text == "<")
      Index = closingBracket(File.Tokens, Index).value_or(Index);
  if (Ends.size() != Source.written().getNumParams())
    throw Refusal{Head.where(), "its parameters are written in a macro"};
  Edits.include(File, File.Tokens[Head.Open].Offset, "smfit_arguments.h");
  for (unsigned Index : Moved) {
    size_t Before = Index ? Ends[Index - 1] : Head.Open;
    size_t End = File.Tokens[Ends[Index] - 1].End;
    if (Index == *Moved.begin())
      Edits.replace({&File, File.Tokens[Before + 1].Offset, End},
                    "smfit::Arguments smfit_arguments");
    else
      Edits.replace({&File, File.Tokens[Before].Offset, End}, "");
  }
}

Candidates proposeMovedArguments(const KernelSource &Source) {
  for (const ParmVarDecl *Each : Source.written().parameters())
    if (Each->isParameterPack())
      throw Refusal{Source.where(), "its parameters are a pack"};
  Editor Edits(Source.project().sources());
  Launcher Host(Edits, Source, "staged");
  MovedParameters Moved = parametersToMove(Source);
  for (const Mention &Each : mentionsOf(Edits, Source))
    if (Each.declares())
      replaceParameters(Edits, Source, Each, Moved);

  std::vector<Note> Notes;
  Lines Names, Passed,
      Top = {"smfit::ArgumentReader smfit_reader(smfit_arguments);"};
  Lines Body = {llvm::formatv("smfit::ArgumentWriter smfit_writer({0});",
                              Launcher::Stream)};
  std::string All = Host.arguments();
  for (auto [Index, Name] :
       llvm::enumerate(to_vector(llvm::split(All, ", ")))) {
    if (!Moved.contains(Index)) {
      Passed.push_back(Name.str());
      continue;
    }
    if (Names.empty())
      Passed.emplace_back("smfit_writer.upload()");
    Names.push_back(named(Name));
    Top.push_back(readerStatement(Edits, Source, Index, Notes));
    Body.push_back("smfit_writer.add(" + Name.str() + ");");
  }
  std::string What = Names.size() > 3
                         ? std::to_string(Names.size()) + " arguments"
                         : listed(Names);
  Top.insert(Top.begin(), "// A launch has no room for " + What +
                              ", so global memory holds a copy.");
  insertAtTop(Edits, Source, Top);
  Body.push_back(llvm::formatv("{0}<<<{1}, {2}, {3}, {4}>>>({5});",
                               Host.kernel(), Launcher::Grid, Launcher::Block,
                               Launcher::Shared, Launcher::Stream,
                               llvm::join(Passed, ", ")));
  llvm::append_range(
      Notes,
      Host.write("Launches " + Source.name() + " with that copy.", Body));
  if (Source.project().settings().Release->Version < ToolkitVersion{11, 2})
    Notes.push_back({Source.where(), "each launch now waits for its stream, to "
                                     "free the copy"});

  Candidate Result = Edits.finish("passes " + What + " in global memory");
  Result.Notes = Notes;
  Result.Slowdown = LaunchShare;
  return {Result};
}

Candidates proposeRoomForSpill(const KernelSource &Source) {
  if (Source.project().settings().Forms == Edition::First ||
      hasRoomForSpill(Source, Source.arrays().size()))
    return {};
  try {
    return proposeMovedArguments(Source);
  } catch (const Refusal &) {
    return {}; // The pool serves.
  }
}

} // namespace smfit
