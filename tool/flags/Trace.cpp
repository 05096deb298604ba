#include "tool/flags/Trace.h"

#include "tool/build/NvccCommand.h"
#include "tool/flags/Guards.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {
namespace {

using llvm::StringRef;

/// Whether the next statement that touches its variable overwrites it.
bool isOverwritten(const BuildFile &File, const Statement &Definition,
                   Effort &Work) {
  for (const Statement &Later :
       llvm::make_range(&Definition + 1, File.Body.data() + File.Body.size())) {
    Work.spend(1 + Later.Words.size());
    if (Later.reads(Definition.Variable))
      return false;
    if (Later.Variable == Definition.Variable && Later.Kind == Statement::Set &&
        !Later.Conditional)
      return true;
  }
  return false;
}

/// Whether its name is that of a bound which a list of architectures is held
/// to, and so no choice of one.
bool isBound(StringRef Variable) {
  return llvm::any_of(llvm::split(Variable, '_'), [](StringRef Part) {
    return llvm::is_contained({"MIN", "MINIMUM", "MAX", "MAXIMUM", "EARLIEST",
                               "LATEST", "OLDEST", "NEWEST"},
                              Part);
  });
}

/// The statements whose value of \p Name may be the one that \p Reader sees.
/// CMake has no variables of a block's own, so one name serves many ends.
llvm::ArrayRef<Statement> reaching(const BuildFile &File,
                                   const std::string &Name,
                                   const Statement &Reader, Effort &Work) {
  llvm::ArrayRef<Statement> Body = File.Body;
  if (File.Syntax.Read != readCMake)
    return Body;
  auto Replaces = [&](const Statement &In) {
    Work.spend(1);
    return In.Variable == Name && !In.reads(Name) &&
           (In.Kind == Statement::Loop ||
            (In.Kind == Statement::Set && !In.Conditional));
  };
  auto Above =
      std::find_if(std::reverse_iterator(&Reader), Body.rend(), Replaces);
  if (Above == Body.rend())
    return Body;
  return {&*Above, std::find_if(&Reader, Body.end(), Replaces)};
}

/// The part that the variables in \p In play, if its own plays \p Role.
Flag::Source roleWithin(const BuildFile &File, const Statement &In,
                        Flag::Source Role, Effort &Work) {
  Role.Greatest |= keepsTheGreatest(File, In, Work);
  Role.Repeated =
      !Role.Greatest && (Role.Repeated || In.Kind == Statement::Loop);
  // name = 'sm_' + n
  StringRef Prefix = In.Words.size() > 1 ? In.Words[0].Text : StringRef();
  if (Prefix != "sm_" && Prefix != "compute_")
    return Role;
  if (Role.Kind == Form::Architecture) {
    Role.Kind = Form::Fragment;
    Role.Binary = Role.Ptx = true;
  }
  if (Prefix == "compute_")
    Role.Ptx |= std::exchange(Role.Binary, false);
  return Role;
}

class Tracer {
public:
  Tracer(std::span<const BuildFile *const> Files, Effort &Work)
      : Files(Files), Work(Work) {}

  bool trace(const Flag::Source &Role, const BuildFile &From,
             const Statement &Reader) {
    if (Role.Kind == Form::CMake && isBound(Role.Variable))
      return false;
    if (traceIn(Role, From, reaching(From, Role.Variable, Reader, Work)))
      return true;
    bool Any = false;
    for (const BuildFile *File : Files)
      Any |= File != &From && traceIn(Role, *File, File->Body);
    return Any;
  }

  TracedValues Found;

private:
  bool traceIn(const Flag::Source &Role, const BuildFile &File,
               llvm::ArrayRef<Statement> Body) {
    Work.spend(1);
    auto [Visit, IsNew] = Visited.try_emplace(
        {Body.data(), Body.size(), Role.Variable, Role.Binary, Role.Ptx},
        false);
    if (!IsNew)
      return Visit->second;
    Work.limitChain(++Chain);
    Work.spend(Body.size());
    bool Any = false, Started = false;
    for (const Statement &Each : Body) {
      if (Each.Variable != Role.Variable || isOverwritten(File, Each, Work))
        continue;
      Work.spend(Each.Words.size());
      Flag::Source Next = roleWithin(File, Each, Role, Work);
      if (Each.EmptySetting)
        Found.Empty.push_back({&File, &Each, Next});
      if (Alternative Sites = sitesIn(File, Each, Next); !Sites.empty()) {
        std::vector<Alternative> &Values = Found.Values[Role.Variable];
        if (Started && (Each.Kind == Statement::Append ||
                        (Next.Repeated && Each.reads(Role.Variable))))
          llvm::append_range(Values.back(), Sites);
        else
          Values.push_back(std::move(Sites));
        Any = Started = true;
      }
      for (const Word &Part : Each.Words)
        for (const std::string &Name : Part.References) {
          Next.Variable = Name;
          Any |= Name != Role.Variable && trace(Next, File, Each);
        }
    }
    --Chain;
    return Visit->second = Any;
  }

  static Alternative sitesIn(const BuildFile &File, const Statement &In,
                             const Flag::Source &Role) {
    Alternative Sites;
    bool Listed = Role.Repeated;
    for (const Word &Each : In.Words) {
      // More flags may follow the value of an -arch.
      if (Each.Text.starts_with("-") && Role.Kind == Form::Architecture)
        break;
      if (Each.Text.starts_with("-"))
        return {};
      std::optional<Meaning> Means = readValue(Role.Kind, Each.Text);
      if (!Means || Each.Text.find_first_of("$`") != std::string::npos)
        continue;
      if (Role.Kind == Form::Fragment) {
        Arch Number = *Means->Needs.rbegin();
        bool IsPtx = !Means->Gives.Ptx.empty();
        Means->Gives = {};
        if (Role.Binary)
          add(Means->Gives, Image{Number, !IsPtx});
        if (Role.Ptx)
          add(Means->Gives, Image{virtualArchFor(Number), false});
      }
      if (!Sites.empty())
        Listed |= !Each.ItemSeparator.empty() || Each.Separator == ',' ||
                  Range{Sites.back().Words.Last->Place.End, Each.Place.Begin}
                      .in(File.Text)
                      .trim(" \t\r\n\\;")
                      .empty();
      Sites.push_back(
          {{&File, &In, &Each, &Each}, Role.Kind, Each.Text, *Means});
    }
    for (Site &Each : Sites) {
      Each.InList = Listed;
      // A list that is used without a loop has its last entry picked.
      if (Listed && !Role.Repeated && Role.Kind == Form::Fragment &&
          &Each != &Sites.back())
        Each.Means.Gives = {};
    }
    return Sites;
  }

  std::span<const BuildFile *const> Files;
  Effort &Work;
  size_t Chain = 0;
  std::map<std::tuple<const Statement *, size_t, std::string, bool, bool>, bool>
      Visited;
};

} // namespace

TracedValues traceValues(const Flag &From,
                         std::span<const BuildFile *const> Files,
                         Effort &Work) {
  // A variable that fills several gaps plays all their parts at once.
  std::map<std::string, Flag::Source> Roles;
  for (const Flag::Source &Each : From.Sources) {
    Flag::Source &Role = Roles.emplace(Each.Variable, Each).first->second;
    Role.Binary |= Each.Binary;
    Role.Ptx |= Each.Ptx;
  }
  Tracer Search(Files, Work);
  for (const Flag::Source &Role : llvm::make_second_range(Roles))
    Search.trace(Role, *From.Words.File, *From.Words.In);
  return std::move(Search.Found);
}

} // namespace smfit
