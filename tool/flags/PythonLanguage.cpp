// setup.py and SCons; and Meson, whose syntax is a small Python.

#include "tool/flags/PythonSyntax.h"
#include "tool/flags/Spelling.h"
#include "tool/flags/Words.h"
#include "tool/system/InputLimits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {
namespace {

using llvm::StringRef;
using python::Token;
using python::Tokens;

class Reader {
public:
  explicit Reader(StringRef Text) : Text(Text) {
    for (StringRef Call : {".split(',')", ".split(\",\")"})
      for (size_t At = 0; (At = Text.find(Call, At)) != StringRef::npos; ++At) {
        StringRef Before = Text.take_front(At);
        SplitAtCommas.insert(Before.substr(
            llvm::find_if_not(llvm::reverse(Before), isNameLetter).base() -
            Before.begin()));
      }
    SplitAtCommas.erase("");
  }

  Statements run() {
    for (const std::vector<Token> &Line : python::linesOf(Text))
      readLine(Line);
    return std::move(Result);
  }

private:
  void readLine(Tokens Line) {
    if (Line[0].Inside ||
        llvm::is_contained({"if", "elif", "while", "print", "raise", "assert",
                            "message", "warning", "error", "import", "from"},
                           Line[0].Text))
      return;
    size_t Begin = Line[0].Place.Begin;
    Conditional = Text.slice(lineStart(Text, Begin), Begin).ends_with(" ") ||
                  Text.slice(lineStart(Text, Begin), Begin).ends_with("\t");
    Statement New{.Whole = {Begin, Line.back().Place.End}};
    auto Is = [&](size_t At, std::initializer_list<StringRef> Texts) {
      return At < Line.size() && llvm::is_contained(Texts, Line[At].Text);
    };
    size_t Head = 0;
    if (Is(1, {"=", "+="})) {
      New.Kind = Is(1, {"="}) ? Statement::Set : Statement::Append;
      Head = 2;
    } else if (Is(1, {"."}) && Is(2, {"append", "extend"})) {
      New.Kind = Statement::Append;
      New.TakesOneItem = Is(2, {"append"});
      Head = 3;
    }
    if (Head)
      New.Variable = Line[0].Text;
    add(std::move(New), Line.drop_front(Head));
    joinOption();
  }

  /// `f.append("-gencode")` and the line that appends its value are one.
  void joinOption() {
    if (Result.size() < 2)
      return;
    Statement &Option = Result[Result.size() - 2], &Value = Result.back();
    if (!Option.TakesOneItem || !Value.TakesOneItem ||
        Option.Variable != Value.Variable || Option.Words.size() != 1 ||
        !llvm::is_contained({"-gencode", "--generate-code", "-arch", "-code"},
                            Option.Words[0].Text))
      return;
    llvm::append_range(Option.Words, Value.Words);
    Option.Whole.End = Value.Whole.End;
    Result.pop_back();
  }

  /// Reads the call that \p Call starts with, if it is one that means something
  /// to a build system, and returns how many tokens come before its `)`.
  size_t readCall(Statement &Into, Tokens Call) {
    std::vector<Tokens> Arguments = python::argumentsOf(Call);
    if (Arguments.empty())
      return 0;
    std::string Name = Call[2].Text.trim("\"'").str();
    if (Call[0].Text == "get_option" && Call[2].Inside) {
      Into.Words.push_back({.Place = Call[2].Place, .References = {Name}});
    } else if (Call[0].Text == "nvcc_arch_flags") {
      for (Tokens Each : llvm::drop_begin(Arguments))
        add({.Variable = Call[0].Text.str()}, python::valueOf(Each));
    } else if (std::optional<python::Option> Declared =
                   python::optionOf(Call)) {
      Statement Default{.Kind = Statement::Set, .Variable = Name};
      Tokens Value = Declared->Default;
      if (Value.size() == 1 && Value[0].Inside && !Value[0].Inside->size())
        Default.EmptySetting = Value[0].Inside->Begin;
      if (!Value.empty())
        add(std::move(Default), Value);
    } else {
      return 0;
    }
    return python::insideCall(Call).size() + 1;
  }

  /// The tokens up to the end of the expression that \p Rest starts with.
  static Tokens expression(Tokens Rest) {
    return Rest.take_until([&](const Token &Each) {
      return Each.Depth == Rest[0].Depth &&
             llvm::is_contained({",", ")", "]", "}", ":", "for"}, Each.Text);
    });
  }

  void add(Statement New, Tokens Line) {
    limitNesting(++Nesting, "expressions");
    for (size_t At = 0; At < Line.size(); ++At) {
      Tokens Rest = Line.drop_front(At);
      if (Rest.size() > 3 &&
          (Rest[0].Text == "for" || Rest[0].Text == "foreach")) {
        Tokens List = expression(Rest.drop_front(3));
        add({.Kind = Statement::Loop, .Variable = Rest[1].Text.str()}, List);
        At += 2 + List.size();
      } else if (size_t Length = readCall(New, Rest)) {
        At += Length;
      } else if (Rest.size() > 2 && Rest[0].Depth > 0 && Rest[0].Text != "]" &&
                 (Rest[1].Text == "=" || Rest[1].Text == ":")) {
        // Each keyword argument may be meant for another compilation.
        Tokens Value = expression(Rest.drop_front(2));
        if (Rest[0].Text != "help" && Rest[0].Text != "description")
          add({.Variable = Rest[0].Text.trim("\"'").str()}, Value);
        At += 1 + Value.size();
        New.Whole = {};
      } else {
        addWords(New, Line, At);
      }
    }
    --Nesting;
    New.Conditional = Conditional;
    Result.push_back(std::move(New));
  }

  /// Whether the next word of \p Into is the value of nvcc's -code.
  bool awaitsCodes(const Statement &Into) const {
    const Statement &Last =
        Into.Words.empty() && !Result.empty() ? Result.back() : Into;
    return !Last.Words.empty() &&
           StringRef(Last.Words.back().Text).rtrim('=').ends_with("-code");
  }

  /// Returns whether \p String is a list such as '80,86'.
  bool addCommaList(Statement &Into, const Token &String) const {
    StringRef Inside = String.Inside->in(Text);
    if ((!Inside.contains(',') && !SplitAtCommas.contains(Into.Variable)) ||
        awaitsCodes(Into))
      return false;
    std::vector<Word> Items;
    for (StringRef Item : llvm::split(Inside, ',')) {
      Item = Item.trim();
      if (Item.find_first_of("= ;") != StringRef::npos ||
          !readValue(Form::Fragment, Item))
        return false;
      Items.push_back({.Place = placeOf(Item, Text),
                       .Text = Item.str(),
                       .Quotes = String.Place,
                       .Separator = ','});
    }
    llvm::append_range(Into.Words, Items);
    return true;
  }

  void addWords(Statement &Into, Tokens Line, size_t At) const {
    const Token &Each = Line[At];
    Word Model{.Quotes = Each.Place};
    if (At > 0 && At + 1 < Line.size() &&
        StringRef("[(,").contains(Line[At - 1].Text) &&
        StringRef("]),").contains(Line[At + 1].Text))
      Model.ItemSeparator = ", ";
    if (Each.Inside) {
      if (addCommaList(Into, Each))
        return;
      if (Each.Text.contains(';'))
        Model.Separator = ';';
      for (Word &Part : splitWords(Text, *Each.Inside, Model)) {
        for (StringRef Field : llvm::drop_begin(llvm::split(Part.Text, '{')))
          if (StringRef Name = Field.take_while(isNameLetter);
              !Name.empty() && Each.Text.starts_with_insensitive("f"))
            Part.References.push_back(Name.str());
        // @0@ is a field of Meson's format().
        std::erase_if(Part.References, [](const std::string &Name) {
          return llvm::isDigit(Name[0]);
        });
        // SCons keeps its options in env['name'].
        if (At > 1 && Line[At - 1].Text == "[" && Line[At - 2].Text == "env")
          Part.References.push_back(Part.Text);
        Into.Words.push_back(std::move(Part));
      }
    } else if (isNameLetter(Each.Text[0])) {
      Model.Place = Each.Place;
      if (llvm::isDigit(Each.Text[0]))
        Model.Text = Each.Text;
      else
        Model.References = {Each.Text.str()};
      Into.Words.push_back(std::move(Model));
    }
  }

  StringRef Text;
  std::set<StringRef> SplitAtCommas;
  Statements Result;
  bool Conditional = false;
  size_t Nesting = 0;
};

std::string quotedFlags(const Images &Wanted, StringRef Quote) {
  return (Quote + llvm::join(flagsFor(Wanted), (Quote + ", " + Quote).str()) +
          Quote)
      .str();
}

} // namespace

Statements readPython(StringRef Text) { return Reader(Text).run(); }

std::vector<Edit> introduceInPython(StringRef Text, const Images &Wanted) {
  std::vector<Edit> Edits;
  for (const std::vector<Token> &Line : python::linesOf(Text))
    for (size_t At = 0; At + 3 < Line.size(); ++At) {
      StringRef Key = Line[At].Text.trim("\"'");
      StringRef Quote = Line[At].Text.starts_with("\"") ? "\"" : "'";
      // args["nvcc"] = [...] has one token more than {"nvcc": [...]}.
      bool IsSubscript = Key == "nvcc" && At + 4 < Line.size() &&
                         Line[At + 1].Text == "]" && Line[At + 2].Text == "=";
      At += IsSubscript;
      if (!IsSubscript && !(Key == "nvcc" && Line[At + 1].Text == ":") &&
          !(Key == "NVCCFLAGS" && Line[At + 1].Text == "=" &&
            Line[At + 2].Text == "["))
        continue;
      std::string Flags = quotedFlags(Wanted, Quote);
      if (Line[At + 2].Text != "[")
        Edits.push_back(
            {.Offset = Line[At + 2].Place.Begin, .Text = "[" + Flags + "] + "});
      else
        Edits.push_back(
            {.Offset = Line[At + 3].Place.Begin,
             .Text = Flags + (Line[At + 3].Text == "]" ? "" : ", ")});
    }
  return Edits;
}

std::vector<Edit> introduceInMeson(StringRef Text, const Images &Wanted) {
  for (const std::vector<Token> &Line : python::linesOf(Text))
    if (llvm::any_of(Tokens(Line).take_front(3),
                     [](const Token &Each) {
                       return Each.Text == "project" ||
                              Each.Text == "add_languages";
                     }) &&
        llvm::any_of(Line,
                     [](const Token &Each) { return Each.Text == "'cuda'"; }))
      return {{.Offset = lineEnd(Text, Line.back().Place.End),
               .Text = lineBreakOf(Text) + "add_project_arguments(" +
                       quotedFlags(Wanted, "'") + ", language : 'cuda')"}};
  return {};
}

} // namespace smfit
