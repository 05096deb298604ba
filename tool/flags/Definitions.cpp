//    GENCODE_SM30 = -gencode arch=compute_30,code=sm_30
//   +GENCODE_SM90 = -gencode arch=compute_90,code=sm_90
//   -FLAGS = $(GENCODE_SM30)
//   +FLAGS = $(GENCODE_SM90)

#include "tool/flags/Definitions.h"

#include "tool/build/CMakeSyntax.h"
#include "tool/flags/Words.h"
#include "transforms/support/Lists.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

using llvm::StringRef;

static std::string replaced(StringRef Text, StringRef Old, StringRef New) {
  auto [Before, After] = Text.split(Old);
  return (Before + New + After).str();
}

static bool defines(const BuildFile &File, StringRef Name) {
  return llvm::any_of(File.Body,
                      [&](const Statement &In) { return In.Variable == Name; });
}

/// The words that read \p Name as \p Home defines it; none if one of them is
/// more than that name.
static std::vector<Phrase> usesOf(const std::string &Name,
                                  const BuildFile &Home,
                                  std::span<const BuildFile> Files) {
  std::vector<Phrase> Uses;
  auto Search = [&](const BuildFile &File) {
    for (const Statement &In : File.Body)
      for (const Word &Each : In.Words)
        if (llvm::is_contained(Each.References, Name))
          Uses.push_back({&File, &In, &Each, &Each});
  };
  Search(Home);
  for (const BuildFile &File : Files)
    if (File.Syntax.Kind == Home.Syntax.Kind && !defines(File, Name))
      Search(File);
  if (llvm::any_of(Uses, [&](const Phrase &Use) {
        return StringRef(Use.Last->Text).trim("$(){}") != Name;
      }))
    return {};
  return Uses;
}

namespace {
/// CMake's `if(WITH_SM30)`, around one command.
struct NamedSwitch {
  Range EndIf;
  /// Where the option's default and the cache turn it on.
  std::vector<Edit> TurnOff;
};
} // namespace

static std::optional<NamedSwitch>
switchAround(const Phrase &Use, std::span<const BuildFile> Files) {
  if (Use.File->Syntax.Read != readCMake)
    return std::nullopt;
  std::vector<CMakeCommand> Commands = parseCMake(Use.File->Text);
  auto Here = llvm::find_if(Commands, [&](const CMakeCommand &Each) {
    return placeOf(Each.Whole, Use.File->Text) == Use.In->Whole;
  });
  if (Here == Commands.begin() || Commands.end() - Here < 2 ||
      Here[-1].Name != "if" || Here[1].Name != "endif" ||
      Here[-1].Arguments.size() != 1 ||
      !architectureInName(Here[-1].Arguments[0].Text))
    return std::nullopt;

  std::string Name(Here[-1].Arguments[0].Text);
  NamedSwitch Found{placeOf(Here[1].Whole, Use.File->Text)};
  auto Add = [&](const BuildFile &File, StringRef Value) {
    if (llvm::is_contained({"ON", "TRUE", "YES", "1"}, Value.upper()))
      Found.TurnOff.push_back(
          {File.Path, placeOf(Value, File.Text).Begin, Value.size(), "OFF"});
  };
  for (const CMakeCommand &Each : Commands)
    if (Each.Name == "option" && Each.Arguments.size() == 3 &&
        Each.Arguments[0].Text == Name)
      Add(*Use.File, Each.Arguments[2].Text);
  for (const BuildFile &File : Files)
    if (File.Syntax.Read == readCMakeCache)
      Add(File, StringRef(File.Text)
                    .split("\n" + Name + ":BOOL=")
                    .second.take_while(isNameLetter));
  return Found;
}

/// \p Line, as a line after those of \p Above.
static Edit lineAfter(const BuildFile &File, Range Above,
                      const std::string &Line) {
  return {File.Path, lineEnd(File.Text, Above.End), 0,
          lineBreakOf(File.Text) + indentAt(File.Text, Above.Begin).str() +
              Line};
}

/// The text of \p In with nothing but what \p Own adds to it.
static std::string additionsAlone(const BuildFile &File, const Statement &In,
                                  Plan Own) {
  for (const Flag &Each : findFlags(File))
    if (Each.Words.In == &In)
      Own.try_emplace(Each.Words, Change{.Of = {.Words = Each.Words}});
  for (Change &Entry : llvm::make_second_range(Own)) {
    if (!Entry.NewValue && !Entry.Copies.empty()) {
      Entry.NewValue = Entry.Copies.front();
      Entry.Copies.erase(Entry.Copies.begin());
    }
    Entry.Remove = !Entry.NewValue;
  }
  size_t Tail = File.Text.size() - In.Whole.End;
  std::string Text = File.edited(editsFor(Own));
  return StringRef(Text).drop_back(Tail).substr(In.Whole.Begin).rtrim().str();
}

static void redirect(const BuildFile &File, const Statement &In,
                     const Plan &Own, std::span<const BuildFile> Files,
                     Plan &Changes, std::vector<Edit> &Edits) {
  Images Adds;
  size_t Objections = 0, Count = 0, FlagWords = 0;
  for (const Change &Entry : llvm::make_second_range(Own)) {
    add(Adds, Entry.Adds);
    Objections += Entry.Objection.has_value();
    if (!Entry.Of.IsFlag || !Entry.NewFlags.empty())
      return;
  }
  for (const Flag &Each : findFlags(File))
    if (Each.Words.In == &In) {
      ++Count;
      FlagWords += Each.Words.Last - Each.Words.First + 1;
    }
  bool Goes = Objections > 0;
  std::vector<Phrase> Uses = usesOf(In.Variable, File, Files);
  // Whatever else it holds would go with it, or be doubled.
  if (Uses.empty() || (Goes && Objections < Count) ||
      FlagWords < In.Words.size())
    return;

  std::string Name;
  if (Adds != Images{}) {
    Range Digits = *architectureInName(In.Variable);
    Name = In.Variable;
    Name.replace(Digits.Begin, Digits.size(),
                 std::to_string(Adds.Binary.empty() ? *Adds.Ptx.rbegin()
                                                    : *Adds.Binary.rbegin()));
    if (!defines(File, Name))
      Edits.push_back(lineAfter(
          File, In.Whole,
          replaced(additionsAlone(File, In, Own), In.Variable, Name)));
  }
  for (const Phrase &Words : llvm::make_first_range(Own))
    Changes.erase(Words);
  for (const Phrase &Use : Uses) {
    if (std::optional<NamedSwitch> Switch = switchAround(Use, Files)) {
      if (Goes)
        llvm::append_range(Edits, Switch->TurnOff);
      if (!Name.empty() && !Switch->TurnOff.empty())
        Edits.push_back(lineAfter(
            *Use.File, Switch->EndIf,
            replaced(Use.In->Whole.in(Use.File->Text), In.Variable, Name)));
      continue;
    }
    Change &Entry = Changes[Use];
    Entry.Of = {.Words = Use, .Kind = Form::Fragment, .Value = Use.Last->Text};
    std::string New = replaced(Use.Last->Text, In.Variable, Name);
    if (Name.empty())
      Entry.Remove = true;
    else if (Goes)
      Entry.NewValue = New;
    else
      Entry.Copies = {New};
  }
}

std::vector<Edit> keepNamesTrue(Plan &Changes,
                                std::span<const BuildFile> Files) {
  std::map<const Statement *, Plan> Named;
  for (const auto &[Words, Entry] : Changes)
    if (Words.In->Kind == Statement::Set && Words.In->Whole.size() &&
        architectureInName(Words.In->Variable))
      Named[Words.In].emplace(Words, Entry);
  std::vector<Edit> Edits;
  std::map<const BuildFile *, Effort> Work;
  for (const auto &[In, Own] : Named) {
    const BuildFile &File = *Own.begin()->first.File;
    Work.try_emplace(&File, File.Path).first->second.reread(File.Body.size());
    redirect(File, *In, Own, Files, Changes, Edits);
  }
  sortUnique(Edits);
  return Edits;
}

} // namespace smfit
