#include "transforms/rewrites/HeaderParts.h"

#include "transforms/support/Embedded.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace smfit {

using llvm::StringRef;

EmbeddedFiles supportHeaders();

static constexpr StringRef PartMark = "// part ", PartEnd = "// end",
                           ThreadsLine = "#define SMFIT_THREADS_PER_BLOCK ";

static auto headerLines(const std::string &Header) {
  return llvm::split(StringRef(embeddedText(supportHeaders(), Header)).rtrim(),
                     '\n');
}

WordSet partsOf(const std::string &Header) {
  WordSet Names;
  for (StringRef Line : headerLines(Header))
    if (Line = Line.ltrim(); Line.consume_front(PartMark))
      Names.emplace(Line);
  return Names;
}

static WordSet partsNamedIn(const std::string &Code, const WordSet &Parts) {
  WordSet Named;
  for (const Token &Each : tokenize(Code))
    if (Parts.contains(Each.Text))
      Named.emplace(Each.Text);
  return Named;
}

static std::string assemble(const std::string &Header, WordSet Wanted,
                            unsigned Threads) {
  WordSet Parts = partsOf(Header);
  for (;;) {
    std::string Text;
    std::vector<bool> Kept = {true};
    for (StringRef Line : headerLines(Header)) {
      if (StringRef Name = Line.ltrim(); Name.consume_front(PartMark))
        Kept.push_back(Kept.back() && Wanted.contains(std::string_view(Name)));
      else if (Name == PartEnd)
        Kept.pop_back();
      else if (Kept.back() && Line.starts_with(ThreadsLine))
        Text += ThreadsLine.str() + std::to_string(Threads) + "\n";
      else if (Kept.back())
        Text += Line.str() + "\n";
    }
    size_t Before = Wanted.size();
    Wanted.merge(partsNamedIn(Text, Parts));
    if (Wanted.size() == Before)
      return Text;
  }
}

static void extend(Candidate &Change, const Sources &Files,
                   const std::string &Path, const WordSet &Wanted,
                   unsigned Threads, const WordSet &Extras) {
  std::string Header = llvm::sys::path::filename(Path).str();
  std::string Old = Files.read(Path).value_or("");
  std::erase(Old, '\r');
  WordSet Has = partsNamedIn(Old, partsOf(Header));
  unsigned Serves = 0;
  StringRef(Old).split(ThreadsLine).second.consumeInteger(10, Serves);
  if (std::ranges::includes(Has, Wanted) && (!Serves || Serves >= Threads))
    return;
  if (Old != assemble(Header, Has, Serves))
    throw Refusal{{Path},
                  "the project's " + named(Header) +
                      " lacks what is needed, and is not as this version "
                      "wrote it"};
  Has.insert(Wanted.begin(), Wanted.end());
  Has.insert(Extras.begin(), Extras.end());
  Change.NewFiles[Path] = assemble(Header, Has, std::max(Serves, Threads));
}

void keepParts(Candidate &Change, const Sources &Files,
               const std::string &Header, const WordSet &Wanted,
               unsigned Threads, const WordSet &Extras) {
  WordSet All = Wanted;
  All.insert(Extras.begin(), Extras.end());
  auto IsCopy = [&](const std::string &Path) {
    return llvm::sys::path::filename(Path) == Header;
  };
  for (auto &[Path, Text] : Change.NewFiles)
    if (IsCopy(Path))
      Text = assemble(Header, All, Threads);
  // All have the same include guard, so any may be the one that counts.
  std::set<std::string> Paths(Files.Files.begin(), Files.Files.end());
  for (const auto &[Path, Text] : Files.Overlay)
    Paths.insert(Path);
  for (const std::string &Path : llvm::make_filter_range(Paths, IsCopy))
    extend(Change, Files, Path, Wanted, Threads, Extras);
}

} // namespace smfit
