#include "tool/flags/Plan.h"

#include "tool/build/NvccCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {
namespace {

/// Plans one compilation. Compilations share sites, so it starts from what was
/// planned for earlier ones.
class Planner {
public:
  Planner(const Compilation &Unit, const Choice &Wanted, Plan &Changes)
      : Unit(Unit), Wanted(Wanted), Changes(Changes) {}

  void run() {
    for (const Site &Each : Unit.Sites)
      if (std::optional<std::string> Why = Wanted.objection(Each.Means)) {
        Change &Entry = changeOf(Each);
        Entry.Objection = Why;
        Entry.Remove = !Entry.NewValue;
        Doomed.push_back(&Each);
      }
    std::set<Image> Needs = needs();
    for (Image Each : Needs)
      if (!has(Each))
        place(Each, Each == *Needs.rbegin());
    keepPtx();
    if (!Doomed.empty() && present() == Images{})
      place(Wanted.substitute(newestLost()), true);
    for (const Site &Each : Unit.Sites)
      settle(Each);
  }

private:
  Change &changeOf(const Site &Of) {
    return Changes.try_emplace(Of.Words, Change{.Of = Of}).first->second;
  }

  bool isFree(const Site &Each) const {
    auto Entry = Changes.find(Each.Words);
    return Entry != Changes.end() && Entry->second.Remove;
  }

  /// What the compilation gets with the changes so far.
  Images present() const {
    Images Result = Unit.Foreign;
    for (std::set<Arch> *Numbers : {&Result.Binary, &Result.Ptx})
      std::erase_if(*Numbers, [&](Arch Each) {
        return Wanted.objection(Each).has_value();
      });
    auto AddPlanned = [&](const Phrase &Words) {
      if (auto Entry = Changes.find(Words); Entry != Changes.end())
        add(Result, Entry->second.Adds);
    };
    for (const Site &Each : Unit.Sites) {
      if (!Wanted.objection(Each.Means))
        add(Result, Each.Means.IsAll ? Wanted.fresh() : Each.Means.Gives);
      AddPlanned(Each.Words);
    }
    for (const Flag *Each : Unit.Flags)
      AddPlanned(Each->Words);
    return Result;
  }

  bool has(Image One) const {
    Images Present = present();
    return (One.Binary ? Present.Binary : Present.Ptx).contains(One.Number);
  }

  /// The targets' images, and welcome ones that share a site with one that
  /// goes.
  std::set<Image> needs() const {
    std::set<Image> Needs;
    Images Coming = present();
    for (const Site *Each : Doomed)
      for (Arch Number : Each->Means.Gives.Binary)
        if (!Wanted.objection(Number)) {
          Needs.insert({Number, true});
          Coming.Binary.insert(Number);
        }
    for (Image Each : Wanted.missing(Coming, !Doomed.empty()))
      Needs.insert(Each);
    return Needs;
  }

  Arch newestLost() const {
    Arch Newest = 0;
    for (const Site *Each : Doomed)
      for (Arch Number : Each->Means.Needs)
        Newest = std::max(Newest, Number);
    return Newest;
  }

  /// What \p Model gives once it holds \p Value.
  static Images gives(const Site &Model, const std::string &Value) {
    Meaning New = readValue(Model.Kind, Value).value_or(Meaning());
    if (Model.Kind != Form::Fragment || New.Needs.empty())
      return New.Gives;
    Images Result;
    if (!Model.Means.Gives.Binary.empty())
      Result.Binary = New.Needs;
    if (!Model.Means.Gives.Ptx.empty())
      Result.Ptx = {virtualArchFor(*New.Needs.begin())};
    return Result;
  }

  /// Whether \p Each only says what other codes are compiled from.
  static bool isVirtual(const Site &Each) {
    return Each.Means.Gives == Images{} && !Each.Means.Needs.empty();
  }

  static bool canGive(const Site &Each, Image One) {
    if (isVirtual(Each))
      return false;
    Images Given = gives(Each, spell(Each.Kind, One, Each.Value));
    return !(One.Binary ? Given.Binary : Given.Ptx).empty();
  }

  void respell(const Site &Each, Image One) {
    Change &Entry = changeOf(Each);
    Entry.Remove = false;
    Entry.NewValue = spell(Each.Kind, One, Each.Value);
    if (!isVirtual(Each))
      add(Entry.Adds, gives(Each, *Entry.NewValue));
  }

  /// The free site that is most like one for \p One.
  const Site *bestFree(Image One, bool IsNewest) const {
    bool WantsPtx = IsNewest && present().Ptx.empty();
    auto Rank = [&](const Site *Each) {
      const Images &Old = Each->Means.Gives;
      return std::tuple(!Each->InList && !Each->IsFlag,
                        One.Binary == !Old.Binary.empty(),
                        WantsPtx == !Old.Ptx.empty());
    };
    const Site *Best = nullptr;
    for (const Site *Each : Doomed)
      if (isFree(*Each) && canGive(*Each, One) &&
          (!Best || Rank(Each) > Rank(Best)))
        Best = Each;
    return Best;
  }

  /// Not where the program goes on to complete its text, as in 'sm_' + n.
  static bool canBeFollowed(const Flag &Each) {
    const Word &Last = *Each.Words.Last;
    return !Each.isList() && !Last.Text.empty() &&
           (!Each.Sites.empty() || !Last.References.empty());
  }

  void place(Image One, bool IsNewest) {
    for (const Site &Each : Unit.Sites)
      if (Each.Kind == Form::Code)
        return extendCodes(Each, One);
    const Site *Model = nullptr;
    for (const Site &Each : Unit.Sites)
      if (Each.InList && !isFree(Each) && canGive(Each, One) &&
          (!Model || One.Binary == !Each.Means.Gives.Binary.empty()))
        Model = &Each;
    // A list stays in order where an older entry survives.
    bool Follows = Model && One.Binary && !Wanted.objection(Model->Means) &&
                   !Model->Means.Needs.empty() &&
                   *Model->Means.Needs.rbegin() < One.Number;
    if (const Site *Free = bestFree(One, IsNewest);
        Free && !(Follows && Free->InList &&
                  (Free->Means.Gives.Ptx.empty() || !present().Ptx.empty())))
      return respell(*Free, One);
    if (Model) {
      Change &Entry = changeOf(*Model);
      Entry.Copies.push_back(spell(Model->Kind, One, Model->Value));
      return add(Entry.Adds, gives(*Model, Entry.Copies.back()));
    }
    for (const Flag *Each : llvm::reverse(Unit.Flags))
      if (canBeFollowed(*Each)) {
        Change &Entry = changeOf({.Words = Each->Words, .Kind = Each->Kind});
        Entry.NewFlags.push_back("-gencode=" + spell(Form::GenerateCode, One));
        return add(Entry.Adds, One);
      }
  }

  /// -code is given once, with a list.
  void extendCodes(const Site &List, Image One) {
    Change &Entry = changeOf(List);
    if (!Entry.Objection)
      add(Entry.Adds, List.Means.Gives);
    add(Entry.Adds, One);
    // Its PTX can only be that of the -arch, which is that of its oldest code.
    Arch Oldest =
        Entry.Adds.Binary.empty() ? One.Number : *Entry.Adds.Binary.begin();
    if (!Entry.Adds.Ptx.empty() || !List.Means.Gives.Ptx.empty())
      Entry.Adds.Ptx = {virtualArchFor(Oldest)};
    Entry.Remove = false;
    Entry.NewValue = llvm::join(spellAll(Form::Code, Entry.Adds), ",");
  }

  /// A build that had PTX for later GPUs keeps some.
  void keepPtx() {
    Images Present = present();
    if (!Present.Ptx.empty() || Present.Binary.empty())
      return;
    Image Newest{virtualArchFor(*Present.Binary.rbegin()), false};
    // A statement that is named for an architecture should get both images.
    std::set<const Statement *> Respelled;
    for (const Site *Each : Doomed)
      if (!isFree(*Each) && architectureInName(Each->Words.In->Variable))
        Respelled.insert(Each->Words.In);
    for (bool Anywhere : {false, true})
      for (const Site *Each : llvm::reverse(Doomed))
        if (isFree(*Each) && !Each->Means.Gives.Ptx.empty() &&
            canGive(*Each, Newest) &&
            (Anywhere || Respelled.contains(Each->Words.In)))
          return respell(*Each, Newest);
  }

  /// Gives a value to what cannot be removed, and keeps a virtual architecture
  /// no newer than the codes that are made from it.
  void settle(const Site &Each) {
    Images Present = present();
    std::set<Arch> Numbers =
        Present.Binary.empty() ? Present.Ptx : Present.Binary;
    if (Numbers.empty() || Each.InList)
      return;
    bool HasCodes = llvm::any_of(
        Unit.Flags, [](const Flag *One) { return One->Kind == Form::Code; });
    if (isVirtual(Each) && (HasCodes || !Each.IsFlag)) {
      Image Oldest{virtualArchFor(*Numbers.begin()), false};
      if (isFree(Each) || *Each.Means.Needs.begin() > Oldest.Number ||
          (HasCodes && !Present.Ptx.empty() && Each.Means.Needs != Present.Ptx))
        respell(Each, Oldest);
    } else if (isFree(Each) && (!Each.IsFlag || Each.Kind == Form::Code)) {
      // An -arch beside other flags names the oldest GPU.
      bool IsFloor = Each.Kind == Form::Architecture;
      respell(Each, {IsFloor ? *Numbers.begin() : *Numbers.rbegin(), true});
    }
  }

  const Compilation &Unit;
  const Choice &Wanted;
  Plan &Changes;
  std::vector<const Site *> Doomed;
};

} // namespace

Plan planChanges(std::span<const Compilation> Units, const Choice &Wanted) {
  Plan Changes;
  for (const Compilation &Unit : Units) {
    bool IsFine = Unit.Embedded && Wanted.accepts(*Unit.Embedded) &&
                  llvm::none_of(Unit.Sites, [&](const Site &Each) {
                    return Wanted.objection(Each.Means).has_value();
                  });
    // Flags that are computed when the build runs may be all that is needed.
    if (!IsFine && (Unit.Embedded || !Unit.Sites.empty()))
      Planner(Unit, Wanted, Changes).run();
  }
  return Changes;
}

} // namespace smfit
