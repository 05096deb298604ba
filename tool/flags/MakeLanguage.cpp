// Makefiles, automake's too, and qmake, which assigns in the same way.

#include "tool/build/ShellLine.h"
#include "tool/flags/Spelling.h"
#include "tool/flags/Words.h"
#include "tool/system/Decode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace smfit {
namespace {

using llvm::StringRef;

std::vector<Range> linesOf(StringRef Text) {
  std::vector<Range> Lines;
  for (StringRef Line : logicalLines(withoutByteOrderMark(Text)))
    Lines.push_back(placeOf(Line, Text));
  return Lines;
}

/// The first of \p Letters in \p Part that is not within `$(...)`.
size_t findOutside(StringRef Code, Range Part, StringRef Letters) {
  Code = Code.take_front(Part.End);
  for (size_t At = Part.Begin; At < Part.End; ++At) {
    if (Letters.contains(Code[At]))
      return At;
    if (Code[At] == '(' || Code.substr(At).starts_with("${"))
      At = afterClosing(Code, At + (Code[At] == '$')) - 1;
  }
  return Part.End;
}

Range withoutComment(StringRef Text, Range Line, bool InRecipe) {
  char Quote = 0;
  for (size_t At = Line.Begin; At < Line.End; ++At) {
    char Letter = Text[At];
    if (Letter == '\\')
      ++At;
    else if (InRecipe &&
             (Quote ? Letter == Quote : StringRef("\"'").contains(Letter)))
      Quote = Quote ? '\0' : Letter;
    else if (Letter == '#' && !Quote &&
             (!InRecipe || StringRef(" \t@").contains(Text[At - 1])))
      return {Line.Begin, At};
  }
  return Line;
}

/// Reads `NAME op` off the start of \p Line, whose `=` is at \p Equals.
Statement assignmentAt(StringRef Text, Range Line, size_t Equals) {
  StringRef Left = Text.slice(Line.Begin, Equals);
  bool Adds = Left.ends_with("+") || Left.ends_with("*");
  bool Yields = Left.ends_with("?");
  Left = Left.rtrim("+*?:! \t");
  return {.Kind = Adds ? Statement::Append : Statement::Set,
          .Variable = Left.substr(Left.find_last_of(" \t:{") + 1).str(),
          .Whole = Left.contains(':') ? Range{} : Line,
          .Conditional = Yields || Left.contains(':')};
}

class MakeReader {
public:
  explicit MakeReader(StringRef Text) : Text(Text), Code(Text) {}

  Statements run() {
    for (Range Line : linesOf(Text))
      readLine(Line);
    return std::move(Result);
  }

private:
  void readLine(Range Line) {
    // automake writes its conditionals as prefixes.
    bool Guarded = false;
    while (Line.in(Text).starts_with("@") &&
           (Line.in(Text).drop_front().split('@').first.ends_with("_TRUE") ||
            Line.in(Text).drop_front().split('@').first.ends_with("_FALSE")) &&
           Text.find('@', Line.Begin + 1) < Line.End) {
      Line.Begin = Text.find('@', Line.Begin + 1) + 1;
      Guarded = true;
    }
    Depth += Guarded;
    if (InRule && Line.in(Text).starts_with("\t"))
      addRecipe(Line);
    else
      readOrdinary(withoutComment(Text, Line, false));
    Depth -= Guarded;
  }

  void readOrdinary(Range Line) {
    auto [First, Rest] = llvm::getToken(Line.in(Text), " \t(");
    if (First.empty() || First == "else")
      return;
    if (llvm::is_contained({"ifeq", "ifneq", "ifdef", "ifndef", "if"}, First)) {
      ++Depth;
    } else if (First == "endif") {
      Depth = std::max(Depth - 1, 0);
    } else if (First == "define" || First == "endef") {
      Defining = llvm::getToken(Rest).first;
      InRule = false;
    } else if (size_t Equals = findOutside(Text, Line, "=;");
               Equals < Line.End && Text[Equals] == '=' &&
               isVariable(Text.slice(Line.Begin, Equals))) {
      InRule = false;
      add(assignmentAt(Text, Line, Equals), {Equals + 1, Line.End});
    } else if (findOutside(Text, Line, ":") < Line.End) {
      InRule = true;
      if (size_t Recipe = findOutside(Text, Line, ";"); Recipe < Line.End)
        addRecipe({Recipe + 1, Line.End});
    } else {
      add({.Kind = Defining.empty() ? Statement::Command : Statement::Append,
           .Variable = Defining},
          Line);
    }
  }

  /// In a `define`, `nvcc -arch=sm_20` is no assignment.
  static bool isVariable(StringRef Left) {
    return Left.contains(':') ||
           !(Left.contains(" -") || Left.contains(" arch") ||
             Left.ltrim().starts_with("-"));
  }

  void addRecipe(Range Line) {
    Line = withoutComment(Text, Line, true);
    Line.Begin = Line.End - Line.in(Text).ltrim("\t @-+").size();
    StringRef First = llvm::getToken(Line.in(Text)).first;
    if ((First == "echo" || First == "printf") &&
        Line.in(Text).find_first_of(";&") == StringRef::npos)
      return;
    add({}, Line);
    if (Line.in(Text).contains("MAKE") || Line.in(Text).contains("make "))
      carveArguments();
  }

  /// `$(MAKE) ARCH=sm_20` sets a variable for another makefile.
  void carveArguments() {
    std::vector<Word> Words = std::move(Result.back().Words), Kept;
    size_t Command = Result.size() - 1;
    for (size_t At = 0; At < Words.size(); ++At) {
      StringRef Name = Words[At].Text;
      if (Name.consume_back("=") && llvm::all_of(Name, isNameLetter) &&
          At + 1 < Words.size() && Words[At + 1].NeedsQuotes &&
          !Words[At + 1].Text.starts_with("-") &&
          (At == 0 || Words[At - 1].Text != "-D"))
        Result.push_back({.Kind = Statement::Set,
                          .Variable = Name.str(),
                          .Words = {Words[++At]},
                          .Conditional = true});
      else
        Kept.push_back(Words[At]);
    }
    Result[Command].Words = std::move(Kept);
  }

  void add(Statement New, Range Value) {
    openFunctions(Value);
    New.Words = splitWords(Code, Value);
    New.Conditional |= Depth > 0;
    Result.push_back(std::move(New));
  }

  /// Blanks out the syntax of function calls, so that the words which they
  /// pass on stand alone. One in the middle of a word is left to that word.
  void openFunctions(Range Part) {
    for (size_t At = Part.Begin; At < Part.End; ++At) {
      StringRef Rest = Range{At, Part.End}.in(Code);
      if (!Rest.consume_front("$(") && !Rest.consume_front("${"))
        continue;
      size_t End = afterClosing(StringRef(Code).take_front(Part.End), At + 1);
      std::string Name = Rest.take_while([](char Letter) {
                               return llvm::isLower(Letter) || Letter == '-';
                             })
                             .str();
      if (!Name.empty() && Name != "shell" && At + Name.size() + 3 < End &&
          llvm::isSpace(Rest[Name.size()]) &&
          (At == Part.Begin || llvm::isSpace(Code[At - 1])))
        openFunction(Name, {At, End});
      else
        At = End - 1;
    }
  }

  void openFunction(const std::string &Name, Range Call) {
    size_t Most = llvm::StringSwitch<size_t>(Name)
                      .Cases("foreach", "if", "subst", "patsubst", 3)
                      .Cases("filter", "filter-out", "findstring", "word", 2)
                      .Cases("addprefix", "addsuffix", 2)
                      .Cases("call", "or", "and", SIZE_MAX)
                      .Default(1);
    std::vector<Range> Arguments = {
        {Call.Begin + Name.size() + 3, Call.End - 1}};
    for (size_t Comma;
         Arguments.size() < Most &&
         (Comma = findOutside(Code, Arguments.back(), ",")) < Call.End - 1;) {
      Code[Arguments.back().End = Comma] = ' ';
      Arguments.push_back({Comma + 1, Call.End - 1});
    }
    blank(Code, {Call.Begin, Arguments[0].Begin});
    Code[Call.End - 1] = ' ';

    std::string First = Arguments[0].in(Code).trim().str();
    if (Name == "foreach" && Arguments.size() == 3) {
      carve(Statement::Loop, First, Arguments[1]);
    } else if (Name == "subst" && Arguments.size() == 3) {
      blank(Code, Arguments[1]);
    } else if (Name == "call") {
      for (size_t I = 1; I < Arguments.size(); ++I)
        if (!Arguments[I].in(Code).contains('-'))
          carve(Statement::Set, std::to_string(I), Arguments[I]);
      Code[Arguments[0].Begin - 1] = '$';
      return;
    } else if (!llvm::is_contained({"info", "warning", "error", "if", "word",
                                    "filter", "filter-out", "findstring"},
                                   Name)) {
      return;
    }
    blank(Code, Arguments[0]);
  }

  /// Makes \p Part a statement of its own.
  void carve(Statement::Kinds Kind, const std::string &Variable, Range Part) {
    add({.Kind = Kind, .Variable = Variable, .Conditional = true}, Part);
    blank(Code, Part);
  }

  StringRef Text;
  std::string Code;
  Statements Result;
  int Depth = 0;
  bool InRule = false;
  std::string Defining;
};

/// qmake's `sm_30:FLAGS += ...` offers flags that `CONFIG += sm_30` takes. So
/// it is read as setting `sm_30`, and FLAGS as getting what CONFIG holds.
void readNamedScopes(StringRef Text, Statements &Body) {
  Statements Offers;
  std::set<std::string> Scopes;
  for (Statement &In : Body) {
    if (In.Kind != Statement::Append || In.Words.empty() ||
        In.Variable == "CONFIG")
      continue;
    Range Line{lineStart(Text, In.Words[0].Place.Begin),
               In.Words.back().Place.End};
    auto [Scope, Rest] = Line.in(Text).split(':');
    if (!llvm::all_of(Scope, isNameLetter) || !architectureInName(Scope) ||
        !Rest.ltrim().starts_with(In.Variable))
      continue;
    Scopes.insert(Scope.str());
    Offers.push_back({.Kind = Statement::Set,
                      .Variable = Scope.str(),
                      .Words = std::move(In.Words),
                      .Whole = Line});
    In.Words = {{.References = {"CONFIG"}}};
    In.Conditional = false;
  }
  for (Statement &In : Body)
    for (Word &Each : In.Words)
      if (In.Variable == "CONFIG" && Scopes.contains(Each.Text))
        Each.References.push_back(Each.Text);
  Body.insert(Body.begin(), Offers.begin(), Offers.end());
}

} // namespace

Statements readMake(StringRef Text) { return MakeReader(Text).run(); }

Statements readQMake(StringRef Text) {
  Statements Result;
  for (Range Line : linesOf(Text)) {
    Line = withoutComment(Text, Line, false);
    if (StringRef Loop = Line.in(Text).ltrim(); Loop.consume_front("for(")) {
      auto [Variable, List] = Loop.split(')').first.split(',');
      Result.push_back({.Kind = Statement::Loop,
                        .Variable = Variable.trim().str(),
                        .Words = {{.References = {List.trim(" $").str()}}}});
    }
    size_t Equals = findOutside(Text, Line, "=");
    if (Equals == Line.End || Equals == Line.Begin ||
        StringRef("-~").contains(Text[Equals - 1]))
      continue;
    Statement &New = Result.emplace_back(assignmentAt(Text, Line, Equals));
    if (Text.slice(Line.Begin, Equals).contains('{'))
      New.Whole = {};
    New.Conditional |= llvm::isSpace(Text[Line.Begin]) || !New.Whole.size();
    New.Words = splitWords(Text, {Equals + 1, Line.End});
    if (New.Variable.ends_with(".commands") && New.Kind == Statement::Set)
      New.Conditional = true;
  }
  readNamedScopes(Text, Result);
  return Result;
}

} // namespace smfit
