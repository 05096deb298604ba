#include "tool/flags/Spelling.h"

#include "tool/build/NvccCommand.h"
#include "tool/flags/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

namespace smfit {

using llvm::StringRef;

namespace {
/// `sm_90a` or `compute_20` within a value.
struct Mention {
  Image What;
  /// The number and its suffix.
  Range Digits;
};
} // namespace

/// Nothing if a name is incomplete, as in `sm_$(N)`.
static std::optional<std::vector<Mention>> mentionsIn(StringRef Text) {
  std::vector<Mention> Mentions;
  for (size_t At = 0; At < Text.size(); ++At) {
    StringRef Rest = Text.substr(At);
    bool Binary = Rest.consume_front("sm_") || Rest.consume_front("lto_");
    if (!Binary && !Rest.consume_front("compute_"))
      continue;
    // A shell's default counts as the value: sm_${N:-20}.
    if (Rest.starts_with("${") && Rest.split('}').first.contains(":-"))
      Rest = Rest.split(":-").second;
    Mention Found{{0, Binary}, {Text.size() - Rest.size(), 0}};
    if (Rest.consumeInteger(10, Found.What.Number) || Found.What.Number < 10)
      return std::nullopt;
    Found.Digits.End = Text.size() - Rest.ltrim("af").size();
    Mentions.push_back(Found);
  }
  return Mentions;
}

/// Takes `86`, `8.6` or `90a` off \p Text.
static std::optional<Arch> takeNumber(StringRef &Text) {
  Arch Number = 0;
  if (Text.consumeInteger(10, Number))
    return std::nullopt;
  if (Text.size() > 1 && Text[0] == '.' && llvm::isDigit(Text[1])) {
    Number = Number * 10 + (Text[1] - '0');
    Text = Text.drop_front(2);
  }
  Text = Text.ltrim("af");
  return findCapability(Number) ? std::optional(Number) : std::nullopt;
}

static std::optional<Meaning> readTorch(StringRef Text) {
  bool WithPtx = Text.consume_back("+PTX");
  std::set<Arch> Numbers = llvm::StringSwitch<std::set<Arch>>(Text)
                               .Case("Fermi", {20, 21})
                               .Case("Kepler", {30, 35})
                               .Case("Maxwell", {50, 52})
                               .Case("Pascal", {60, 61})
                               .Case("Volta", {70})
                               .Case("Turing", {75})
                               .Case("Ampere", {80, 86})
                               .Case("Ada", {89})
                               .Case("Hopper", {90})
                               .Default({});
  WithPtx |= !Numbers.empty();
  if (std::optional<Arch> Number = takeNumber(Text);
      Number && (Text.empty() || Text.starts_with("(")))
    Numbers = {*Number};
  if (Numbers.empty())
    return std::nullopt;
  Meaning Result{.Gives = {.Binary = Numbers}, .Needs = Numbers};
  if (WithPtx)
    Result.Gives.Ptx = {virtualArchFor(*Numbers.rbegin())};
  return Result;
}

static std::optional<Meaning> readNumber(Form Kind, StringRef Text) {
  std::optional<Arch> Number = takeNumber(Text);
  if (!Number || !(Text.empty() || (Kind == Form::CMake &&
                                    (Text == "-real" || Text == "-virtual"))))
    return std::nullopt;
  Meaning Result{.Needs = {*Number}};
  if (Kind == Form::CMake && Text != "-virtual")
    Result.Gives.Binary = {*Number};
  if (Kind == Form::CMake && Text != "-real")
    Result.Gives.Ptx = {*Number};
  return Result;
}

std::optional<Meaning> readValue(Form Kind, StringRef Text) {
  if ((Kind == Form::Architecture || Kind == Form::CMake) &&
      llvm::is_contained({"native", "all", "all-major"}, Text))
    return Meaning{.IsAll = Text != "native"};
  if (Kind == Form::Torch)
    return readTorch(Text);
  if (Kind == Form::CMake || (Kind == Form::Fragment && !Text.contains('_')))
    return readNumber(Kind, Text);

  std::optional<std::vector<Mention>> Mentions = mentionsIn(Text);
  size_t Codes = Kind == Form::GenerateCode ? Text.find("code=") : 0;
  if (!Mentions || Mentions->empty() || Codes == StringRef::npos ||
      Text.contains('/') ||
      (Kind == Form::Fragment && Mentions->back().Digits.End != Text.size()))
    return std::nullopt;
  size_t Virtual = Text.find("arch=");
  Meaning Result;
  for (const Mention &Each : *Mentions) {
    Result.Needs.insert(Each.What.Number);
    bool IsCode = Each.Digits.Begin > Codes &&
                  !(Virtual > Codes && Virtual < Each.Digits.Begin);
    if (IsCode)
      add(Result.Gives, Each.What);
    if (Kind == Form::Architecture)
      Result.Gives.Ptx.insert(virtualArchFor(Each.What.Number));
  }
  if (Result.Gives == Images{})
    return std::nullopt;
  return Result;
}

bool knows(const Toolkit &Release, const Meaning &Value) {
  if (Value.Needs.empty())
    return Release.Version >= ToolkitVersion{11, Value.IsAll ? 5U : 6U};
  return std::ranges::includes(Release.Archs, Value.Needs);
}

std::optional<Range> architectureInName(StringRef Name) {
  static const llvm::Regex Pattern("(sm|compute|arch|code|cc)_?([0-9]{2,3})",
                                   llvm::Regex::IgnoreCase);
  llvm::SmallVector<StringRef> Parts;
  if (!Pattern.match(Name, &Parts) ||
      !findCapability(std::stoul(Parts[2].str())))
    return std::nullopt;
  return placeOf(Parts[2], Name);
}

/// \p Model with each of its numbers changed for \p Number.
static std::string renumber(StringRef Model, Arch Number) {
  std::string Text = Model.str();
  std::vector<Mention> Mentions =
      mentionsIn(Model).value_or(std::vector<Mention>());
  for (const Mention &Each : llvm::reverse(Mentions))
    Text.replace(
        Each.Digits.Begin, Each.Digits.size(),
        std::to_string(Each.What.Binary ? Number : virtualArchFor(Number)));
  return Text;
}

static std::string dotted(Arch Number) {
  return std::to_string(Number / 10) + "." + std::to_string(Number % 10);
}

std::string spell(Form Kind, Image Wanted, StringRef Model) {
  Images Old = readValue(Kind, Model).value_or(Meaning()).Gives;
  bool Suits = !(Wanted.Binary ? Old.Binary : Old.Ptx).empty() &&
               Old.Binary.size() <= (Wanted.Binary ? 1 : 0) &&
               Old.Ptx.size() <= 1;
  // A bare number follows `compute_` too, and there is no compute_21.
  Arch Virtual = virtualArchFor(Wanted.Number);
  std::string From = "compute_" + std::to_string(Virtual);
  std::string Name = Wanted.Binary ? archName(Wanted.Number) : From;
  switch (Kind) {
  case Form::GenerateCode:
    return Suits ? renumber(Model, Wanted.Number)
                 : "arch=" + From + ",code=" + Name;
  case Form::Architecture:
  case Form::Code:
    return Suits ? renumber(Model, Wanted.Number) : Name;
  case Form::Offload:
    return archName(Wanted.Number);
  case Form::Fragment:
    return Model.contains('_')   ? renumber(Model, Wanted.Number)
           : Model.contains('.') ? dotted(Virtual)
                                 : std::to_string(Virtual);
  case Form::CMake:
    return std::to_string(Virtual) + (!Wanted.Binary             ? "-virtual"
                                      : Model.ends_with("-real") ? "-real"
                                                                 : "");
  case Form::Torch:
    return dotted(Wanted.Number) +
           (!Wanted.Binary || !Old.Ptx.empty() ? "+PTX" : "");
  case Form::Pair:
    return From + "," + Name;
  }
  llvm_unreachable("every form is handled");
}

void add(Images &Into, Image One) {
  (One.Binary ? Into.Binary : Into.Ptx).insert(One.Number);
}

void add(Images &Into, const Images &More) {
  Into.Binary.insert(More.Binary.begin(), More.Binary.end());
  Into.Ptx.insert(More.Ptx.begin(), More.Ptx.end());
}

std::string describe(const Images &Some) {
  std::vector<std::string> Names;
  Names.reserve(Some.Binary.size() + Some.Ptx.size());
  for (Arch Number : Some.Binary)
    Names.push_back(archName(Number));
  for (Arch Number : Some.Ptx)
    Names.push_back("compute_" + std::to_string(Number) + " (PTX)");
  return llvm::join(Names, ", ");
}

std::vector<std::string> spellAll(Form Kind, const Images &Wanted) {
  std::vector<std::string> Values;
  Images Given;
  auto Spell = [&](Image One) {
    Values.push_back(spell(Kind, One));
    add(Given, readValue(Kind, Values.back()).value_or(Meaning()).Gives);
  };
  for (Arch Number : Wanted.Binary)
    Spell({Number, true});
  for (Arch Number : Wanted.Ptx)
    if (!Given.Ptx.contains(Number))
      Spell({Number, false});
  return Values;
}

std::vector<std::string> flagsFor(const Images &Wanted) {
  if (Wanted.Binary.size() == 1 &&
      Wanted.Ptx == std::set{virtualArchFor(*Wanted.Binary.begin())})
    return {"-arch=" + archName(*Wanted.Binary.begin())};
  std::vector<std::string> Flags = spellAll(Form::GenerateCode, Wanted);
  for (std::string &Each : Flags)
    Each.insert(0, "-gencode=");
  return Flags;
}

} // namespace smfit
