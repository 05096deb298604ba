#include "tool/flags/Sites.h"

#include "tool/build/NvccCommand.h"
#include "tool/flags/Effort.h"
#include "tool/flags/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace smfit {
namespace {

using llvm::StringRef;
using Words = llvm::ArrayRef<Word>;

std::optional<Form> formOfOption(StringRef Name) {
  // Other compilers have an --arch.
  if (!Name.starts_with("-") || Name == "--arch")
    return std::nullopt;
  return llvm::StringSwitch<std::optional<Form>>(Name.ltrim('-'))
      .Cases("gencode", "generate-code", Form::GenerateCode)
      .Cases("arch", "gpu-architecture", "gpu-name", Form::Architecture)
      .Cases("code", "gpu-code", Form::Code)
      .Cases("cuda-gpu-arch", "offload-arch", Form::Offload)
      .Default(std::nullopt);
}

/// The variables and properties that build systems read architectures from.
std::optional<Form> formOfList(StringRef Name) {
  Name.consume_front("-D");
  return llvm::StringSwitch<std::optional<Form>>(
             Name.take_front(Name.find_first_of(":=")))
      .Cases("CMAKE_CUDA_ARCHITECTURES", "CUDA_ARCHITECTURES", "CUDAARCHS",
             "ENV{CUDAARCHS}", Form::CMake)
      .Cases("TORCH_CUDA_ARCH_LIST", "ENV{TORCH_CUDA_ARCH_LIST}",
             "cuda_select_nvcc_arch_flags", "nvcc_arch_flags", Form::Torch)
      .Case("CodeGeneration", Form::Pair)
      .Default(std::nullopt);
}

/// The part that the variable \p Name plays in the value \p Text of a flag. An
/// empty \p Name stands for whatever fills its gaps.
Flag::Source roleOf(Form Kind, StringRef Text, const std::string &Name) {
  Flag::Source Role{Name, Form::Fragment};
  if (!Text.contains("sm_") && !Text.contains("compute_") &&
      !Text.contains("code=")) {
    Role.Kind = Kind;
    return Role;
  }
  if (Kind == Form::GenerateCode)
    Text = Text.split("code=").second;
  for (StringRef Code : llvm::split(Text, ',')) {
    if (!Name.empty() && !llvm::is_contained(referencesIn(Code), Name) &&
        !Code.contains("{" + Name))
      continue;
    bool IsPtx = Code.contains("compute_");
    Role.Binary |= Name.empty() ? Code.contains("sm_") : !IsPtx;
    Role.Ptx |= IsPtx || Kind == Form::Architecture;
  }
  return Role;
}

/// Finds the variables that fill the gaps of \p Value, which is followed in its
/// statement by \p After.
void addSources(Flag &Into, StringRef Value, Words After, Effort &Work) {
  const Word &Last = *Into.Words.Last;
  Work.spend(Last.References.size() * Value.size());
  for (const std::string &Name : Last.References)
    Into.Sources.push_back(roleOf(Into.Kind, Value, Name));
  // 'arch=' + a + ',code=' + b
  bool IsJoined = Value.ends_with("=");
  if (!Last.References.empty() ||
      (!Value.empty() && !IsJoined &&
       Value.find_first_of("_%{@") == StringRef::npos))
    return;
  // 'sm_%s' % n, 'sm_' + n, and make's $(patsubst %,...,$(LIST)).
  After = After.take_until(
      [](const Word &Each) { return Each.Text.starts_with("-"); });
  std::string Whole = Value.str();
  for (const Word &Each : After)
    Whole += IsJoined && Each.Text.empty() && !Each.References.empty()
                 ? "${" + Each.References[0] + "}"
                 : Each.Text;
  Flag::Source Role = roleOf(Into.Kind, Whole, "");
  Role.Repeated = Into.Words.File->Syntax.Read == readMake;
  for (const Word &Each : After)
    for (const std::string &Name : Each.References) {
      Work.spend(IsJoined ? Whole.size() : 1);
      Into.Sources.push_back(IsJoined ? roleOf(Into.Kind, Whole, Name) : Role);
      Into.Sources.back().Variable = Name;
    }
}

/// The flag that \p Rest starts with.
std::optional<Flag> readFlag(const BuildFile &File, const Statement &In,
                             Words Rest, Effort &Work) {
  auto [Name, Value] = StringRef(Rest[0].Text).split('=');
  std::optional<Form> Kind = formOfOption(Name);
  if (!Kind)
    return std::nullopt;
  Flag Result{{&File, &In, &Rest[0], &Rest[0]}, *Kind};
  if (Name == Rest[0].Text) {
    if (Rest.size() < 2)
      return std::nullopt;
    Rest = Rest.drop_front();
    Result.Words.Last = &Rest[0];
    Value = Rest[0].Text;
    if (Value.empty() && !Rest[0].References.empty())
      Result.Sources.push_back({Rest[0].References[0], *Kind});
  }
  std::optional<Meaning> Means = readValue(*Kind, Value);
  if (Means)
    Result.Sites.push_back(
        {Result.Words, *Kind, Value.str(), *Means,
         *Kind == Form::GenerateCode || *Kind == Form::Offload, true});
  else if (Result.Sources.empty())
    addSources(Result, Value, Rest.drop_front(), Work);
  if (!Means && Result.Sources.empty())
    return std::nullopt;
  return Result;
}

/// The list of architectures that \p Values start with.
std::optional<Flag> readList(const BuildFile &File, const Statement &In,
                             Form Kind, Words Values) {
  Flag Result{{&File, &In}, Kind};
  for (const Word &Each : Values) {
    if (std::optional<Meaning> Means = readValue(Kind, Each.Text))
      Result.Sites.push_back(
          {{&File, &In, &Each, &Each}, Kind, Each.Text, *Means, true});
    else if (Each.References.empty())
      break;
    for (const std::string &Name : Each.References)
      if (!formOfList(Name))
        Result.Sources.push_back(
            {.Variable = Name, .Kind = Kind, .Repeated = true});
    Result.Words.First = &Values.front();
    Result.Words.Last = &Each;
    if (Each.NeedsQuotes)
      break;
  }
  if (Result.Sites.empty() && Result.Sources.empty())
    return std::nullopt;
  return Result;
}

} // namespace

std::vector<Flag> findFlags(const BuildFile &File) {
  std::vector<Flag> Flags;
  Effort Work(File.Path);
  for (const Statement &In : File.Body) {
    Words Rest = In.Words;
    std::optional<Form> List = formOfList(In.Variable);
    if (!Rest.empty() && In.Whole.in(File.Text).starts_with_insensitive(
                             "cuda_select_nvcc_arch_flags")) {
      List = Form::Torch;
      Rest = Rest.drop_front();
    }
    while (!Rest.empty()) {
      std::optional<Flag> Found = readFlag(File, In, Rest, Work);
      if (!Found && List)
        Found = readList(File, In, *List, Rest);
      List = formOfList(Rest[0].Text);
      Rest = Rest.drop_front(Found ? Found->Words.Last - Rest.data() + 1 : 1);
      if (Found)
        Flags.push_back(std::move(*Found));
    }
  }
  return Flags;
}

} // namespace smfit
