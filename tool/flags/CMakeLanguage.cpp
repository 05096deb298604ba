// CMake's lists, its cache and its presets.

#include "tool/build/CMakeSyntax.h"
#include "tool/flags/Spelling.h"
#include "tool/flags/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

using llvm::StringRef;

/// Blanks `$<$<COMPILE_LANGUAGE:CUDA>:`, its `>` and `SHELL:`, and leaves the
/// flags that they guard.
static void openExpressions(std::string &Code, Range Part) {
  StringRef Text = StringRef(Code).take_front(Part.End);
  for (size_t At = Part.Begin; (At = Text.find("$<", At)) != StringRef::npos;) {
    size_t Colon = Text.find(">:", At);
    if (Colon == StringRef::npos)
      break;
    blank(Code, {At, Colon + 2});
  }
  std::replace(Code.data() + Part.Begin, Code.data() + Part.End, '>', ' ');
  if (size_t At = Text.find("SHELL:", Part.Begin); At != StringRef::npos)
    blank(Code, {At, At + 6});
}

/// Which argument of a string() names the variable that gets the changed input.
static std::optional<size_t> outputOf(llvm::ArrayRef<CMakeArgument> Arguments) {
  if (Arguments.size() <= 4)
    return std::nullopt;
  bool IsRegex = Arguments[0].Text == "REGEX";
  StringRef Action = Arguments[IsRegex].Text;
  if (Action == "REPLACE")
    return 3 + IsRegex;
  return IsRegex && Action == "MATCHALL" ? std::optional(3) : std::nullopt;
}

/// Reads what \p Command assigns, and takes those arguments off \p Arguments.
static Statement headOf(const CMakeCommand &Command, StringRef Text,
                        llvm::ArrayRef<CMakeArgument> &Arguments) {
  auto Take = [&](Statement::Kinds Kind, size_t NameAt) {
    Statement Head{.Kind = Kind,
                   .Variable = std::string(Arguments[NameAt].Text)};
    Arguments = Arguments.drop_front(NameAt + 1);
    return Head;
  };
  if (Arguments.size() < 2)
    return {};
  if (Command.Name == "set") {
    Statement Head = Take(Statement::Set, 0);
    auto Values = Arguments.take_until(
        [](const CMakeArgument &Each) { return Each.Text == "CACHE"; });
    Head.Conditional = Values.size() < Arguments.size();
    if (Head.Conditional && Values.size() == 1 && Values[0].Text.empty() &&
        Arguments.size() > 2 && Arguments[2].Text == "STRING")
      Head.EmptySetting = placeOf(Values[0].Text, Text).Begin;
    Arguments = Values;
    return Head;
  }
  if (Command.Name == "foreach")
    return Take(Statement::Loop, 0);
  if ((Command.Name == "list" || Command.Name == "string") &&
      (Arguments[0].Text == "APPEND" || Arguments[0].Text == "PREPEND"))
    return Take(Statement::Append, 1);
  if (std::optional<size_t> Output = outputOf(Arguments);
      Output && Command.Name == "string")
    return Take(Statement::Set, *Output);
  if (Command.Name == "list" || Command.Name == "string")
    Arguments = {};
  return {};
}

/// A routine that reads `${${list}}` is given the name of a variable. Each such
/// parameter is set to the variable that \p Call names.
static void passNames(const CMakeCommand &Routine, const CMakeCommand &Call,
                      const std::set<StringRef> &Indirect, StringRef Text,
                      Statements &Into) {
  for (auto [Parameter, Argument] :
       llvm::zip(llvm::drop_begin(Routine.Arguments), Call.Arguments))
    if (Indirect.contains(Parameter.Text) &&
        llvm::all_of(Argument.Text, isNameLetter))
      Into.push_back({.Kind = Statement::Set,
                      .Variable = std::string(Parameter.Text),
                      .Words = {{.Place = placeOf(Argument.Text, Text),
                                 .References = {std::string(Argument.Text)}}},
                      .Conditional = true});
}

Statements readCMake(StringRef Text) {
  Statements Result;
  std::string Code(Text);
  int Depth = 0;
  std::set<StringRef> Indirect;
  for (StringRef After : llvm::drop_begin(llvm::split(Text, "${${")))
    Indirect.insert(After.take_while(isNameLetter));
  std::map<std::string, CMakeCommand> Routines;
  for (const CMakeCommand &Command : parseCMake(Text)) {
    if (llvm::is_contained({"macro", "function"}, Command.Name) &&
        !Command.Arguments.empty())
      Routines[StringRef(Command.Arguments[0].Text).lower()] = Command;
    else if (auto Called = Routines.find(Command.Name);
             Called != Routines.end())
      passNames(Called->second, Command, Indirect, Text, Result);
    Depth += (Command.Name == "if") - (Command.Name == "endif");
    if (llvm::is_contained(
            {"if", "elseif", "else", "endif", "while", "message", "option"},
            Command.Name))
      continue;
    llvm::ArrayRef<CMakeArgument> Arguments = Command.Arguments;
    Statement New = headOf(Command, Text, Arguments);
    New.Whole = placeOf(Command.Whole, Text);
    New.Conditional |= Depth > 0;
    // Some variables hold one string of flags, not a list.
    bool IsString = Command.Name == "string" ||
                    New.Variable.starts_with("CMAKE_CUDA_FLAGS");
    bool TakesOne = IsString || Command.Name == "set_target_properties";
    for (const CMakeArgument &Argument : Arguments) {
      Range Place = placeOf(Argument.Text, Text);
      bool HasBlanks = StringRef(Argument.Text).contains(' ');
      Word Model{.Separator = IsString ? ' ' : ';', .NeedsQuotes = TakesOne};
      if (Argument.Quoted)
        Model = {.Quotes = {Place.Begin - 1, Place.End + 1},
                 .ItemSeparator = TakesOne || HasBlanks ? "" : " ",
                 .Separator = IsString || HasBlanks ? ' ' : ';'};
      else if (!TakesOne && !StringRef(Argument.Text).contains(';'))
        Model.Separator = ' ';
      if (Argument.Text.find("$<") != std::string_view::npos)
        Model.ItemSeparator = {};
      openExpressions(Code, Place);
      for (Word &Each : splitWords(Code, Place, Model)) {
        if (New.Kind == Statement::Loop &&
            llvm::all_of(Each.Text, isNameLetter))
          Each.References.push_back(Each.Text); // foreach(x IN LISTS name)
        New.Words.push_back(std::move(Each));
      }
    }
    Result.push_back(std::move(New));
  }
  return Result;
}

Statements readCMakeCache(StringRef Text) {
  Statements Result;
  for (StringRef Line : llvm::split(Text, '\n')) {
    auto [Key, Value] = Line.rtrim('\r').split('=');
    auto [Name, Type] = Key.split(':');
    if (Key == Line.rtrim('\r') ||
        (Type != "STRING" && Type != "UNINITIALIZED"))
      continue;
    bool IsString = Name.starts_with("CMAKE_CUDA_FLAGS") || Value.contains(' ');
    Result.push_back({.Kind = Statement::Set,
                      .Variable = Name.str(),
                      .Words = splitWords(Text, placeOf(Value, Text),
                                          {.Separator = IsString ? ' ' : ';'}),
                      .Conditional = true});
    if (Value.empty())
      Result.back().EmptySetting = placeOf(Value, Text).Begin;
  }
  return Result;
}

Statements readCMakePresets(StringRef Text) {
  Statements Result;
  StringRef Variable;
  for (size_t At = 0; (At = Text.find('"', At)) != StringRef::npos;) {
    size_t End = At + 1;
    while (End < Text.size() && Text[End] != '"')
      End += Text[End] == '\\' ? 2 : 1;
    StringRef String = Text.slice(At + 1, End);
    if (Text.substr(End + 1).ltrim().starts_with(":")) {
      // A variable's value may be given as {"type": ..., "value": ...}.
      if (String != "type" && String != "value")
        Variable = String;
    } else if (Variable.upper() == Variable) {
      Word Model{.Quotes = {At, End + 1},
                 .Separator = Variable.ends_with("FLAGS") ? ' ' : ';'};
      Result.push_back({.Kind = Statement::Set,
                        .Variable = Variable.str(),
                        .Words = splitWords(Text, placeOf(String, Text), Model),
                        .Conditional = true});
    }
    At = End + 1;
  }
  return Result;
}

std::vector<Edit> introduceInCMake(StringRef Text, const Images &Wanted) {
  std::string Break = lineBreakOf(Text);
  std::vector<CMakeCommand> Commands = parseCMake(Text);
  auto Find = [&](std::initializer_list<StringRef> Names) {
    return llvm::find_if(Commands, [&](const CMakeCommand &Command) {
      return llvm::is_contained(Names, Command.Name) &&
             llvm::any_of(Command.Arguments, [](const CMakeArgument &Each) {
               return Each.Text == "CUDA";
             });
    });
  };
  auto IndentOf = [&](const CMakeCommand &Command) {
    return indentAt(Text, placeOf(Command.Whole, Text).Begin).str();
  };
  if (auto Enable = Find({"project", "enable_language"});
      Enable != Commands.end()) {
    std::string Next = Break + IndentOf(*Enable);
    return {{.Offset = placeOf(Enable->Whole, Text).Begin,
             .Text = "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)" + Next +
                     "  set(CMAKE_CUDA_ARCHITECTURES " +
                     llvm::join(spellAll(Form::CMake, Wanted), " ") + ")" +
                     Next + "endif()" + Next}};
  }
  if (auto Package = Find({"find_package"}); Package != Commands.end())
    return {{.Offset = lineEnd(Text, placeOf(Package->Whole, Text).End),
             .Text = Break + IndentOf(*Package) +
                     "list(APPEND CUDA_NVCC_FLAGS " +
                     llvm::join(flagsFor(Wanted), " ") + ")"}};
  return {};
}

} // namespace smfit
