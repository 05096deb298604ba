#include "transforms/rewrites/Editor.h"

#include "transforms/support/Embedded.h"
#include "transforms/support/LineEnds.h"
#include "transforms/support/Words.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

#include <algorithm>
#include <filesystem>

namespace smfit {

namespace fs = std::filesystem;

EmbeddedFiles supportHeaders();

Location SourceFile::locate(size_t Offset) const {
  return {Path,
          static_cast<unsigned>(
              llvm::StringRef(Text).take_front(Offset).count('\n') + 1),
          static_cast<unsigned>(Offset - lineStart(Offset) + 1)};
}

size_t SourceFile::tokenAt(size_t Offset) const {
  return std::ranges::lower_bound(Tokens, Offset, {}, &Token::Offset) -
         Tokens.begin();
}

std::string SourceFile::spelling(size_t First, size_t End) const {
  return First >= End ? ""
                      : Text.substr(Tokens[First].Offset,
                                    Tokens[End - 1].End - Tokens[First].Offset);
}

size_t SourceFile::lineStart(size_t Offset) const {
  size_t Break = llvm::StringRef(Text).take_front(Offset).rfind('\n');
  if (Break != std::string::npos)
    return Break + 1;
  return Text.starts_with("\xEF\xBB\xBF") && Offset >= 3 ? 3 : 0;
}

size_t SourceFile::lineEnd(size_t Offset) const {
  return std::min(Text.find_first_of("\r\n", Offset), Text.size());
}

std::string SourceFile::indentationAt(size_t Offset) const {
  size_t Start = lineStart(Offset);
  return Text.substr(Start, Text.find_first_not_of(" \t", Start) - Start);
}

/// "include" for the `#` of an `#include`; empty for other tokens.
static std::string_view directiveAt(const SourceFile &File, size_t Index) {
  const std::vector<Token> &Tokens = File.Tokens;
  return Tokens[Index].StartsDirective && Index + 1 < Tokens.size()
             ? Tokens[Index + 1].Text
             : "";
}

bool SourceFile::hasConditionals(size_t Begin, size_t End) const {
  for (size_t Index = tokenAt(Begin); Index < tokenAt(End); ++Index)
    if (std::string_view Name = directiveAt(*this, Index);
        Name.starts_with("if") || Name.starts_with("el") || Name == "endif")
      return true;
  return false;
}

int SourceFile::conditionalDepth(size_t Begin, size_t End) const {
  int Depth = 0;
  for (size_t Index = tokenAt(Begin); Index < tokenAt(End) && Depth >= 0;
       ++Index) {
    std::string_view Name = directiveAt(*this, Index);
    Depth += Name.starts_with("if") - (Name == "endif") -
             (Depth == 0 && Name.starts_with("el"));
  }
  return Depth;
}

static std::string_view lineBreakOf(llvm::StringRef Bytes) {
  if (Bytes.count('\r') - Bytes.count("\r\n") > Bytes.count('\n'))
    return "\r";
  size_t First = Bytes.find('\n');
  return First != std::string::npos && Bytes.take_front(First).ends_with("\r")
             ? "\r\n"
             : "\n";
}

const SourceFile &Editor::file(const std::string &Path) {
  auto [Entry, IsNew] = Opened.try_emplace(Path);
  SourceFile &File = Entry->second;
  if (IsNew) {
    File.Path = Path;
    std::string Bytes = Files.bytes(Path).value_or("");
    File.LineBreak = lineBreakOf(Bytes);
    File.Text = withLineFeeds(std::move(Bytes));
    File.Tokens = tokenize(File.Text);
  }
  return File;
}

std::optional<Span> Editor::findSpan(const ParsedUnit &Parsed,
                                     clang::SourceRange Range) {
  const clang::ASTContext &Context = Parsed.context();
  const clang::SourceManager &Places = Context.getSourceManager();
  clang::CharSourceRange Written = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(Range), Places,
      Context.getLangOpts());
  if (Written.isInvalid())
    return std::nullopt;
  auto [Id, Begin] = Places.getDecomposedLoc(Written.getBegin());
  return Span{&file(Parsed.fileName(Id)), Begin,
              Places.getFileOffset(Written.getEnd())};
}

Span Editor::spanOf(const ParsedUnit &Parsed, clang::SourceRange Range,
                    std::string_view What) {
  if (std::optional<Span> Found = findSpan(Parsed, Range))
    return *Found;
  throw Refusal{Parsed.locate(Range.getBegin()),
                std::string(What) + " is written inside a macro"};
}

static std::string withLineEndsOf(const SourceFile &File,
                                  std::string_view Text) {
  std::string Result;
  char Before = 0;
  for (char Byte : Text)
    if (std::exchange(Before, Byte) != '\r' && Byte == '\n')
      Result += File.LineBreak;
    else
      Result += Byte;
  return Result;
}

void Editor::replace(const Span &Where, std::string_view Text) {
  const SourceFile &File = *Where.File;
  if (!Files.isEditable(File.Path))
    throw Refusal{File.locate(Where.Begin),
                  "this file lies outside the project's folder"};
  // Its code is about real threads and warps, whatever a rewrite makes of them.
  if (File.Path.ends_with("/smfit_polyfill.h"))
    throw Refusal{File.locate(Where.Begin), "this code of polyfill must stay"};
  if (!llvm::is_contained(Files.Files, File.Path) && !fs::exists(File.Path))
    throw Refusal{File.locate(Where.Begin), "the build generates this file"};
  Edits.push_back({File.Path, Where.Begin, Where.End - Where.Begin,
                   withLineEndsOf(File, Text)});
}

void Editor::insert(const SourceFile &File, size_t Offset,
                    std::string_view Text) {
  replace({&File, Offset, Offset}, Text);
}

void Editor::insertAfter(const SourceFile &File, size_t Offset,
                         const Lines &New, const std::string &Indentation,
                         const std::string &Step) {
  std::string Text;
  for (llvm::StringRef Line : New) {
    Text += "\n" + (Line.empty() ? "" : Indentation);
    while (Line.consume_front("\t"))
      Text += Step;
    Text += Line;
  }
  size_t End = File.lineEnd(Offset), Next = File.tokenAt(Offset);
  llvm::StringRef Rest = llvm::StringRef(File.Text).slice(Offset, End).trim();
  bool IsLast =
      (Next == File.Tokens.size() || File.Tokens[Next].Offset >= End) &&
      Rest.count("/*") == Rest.count("*/") && !Rest.ends_with("\\");
  insert(File, IsLast ? End : Offset,
         IsLast ? Text : Text + "\n" + Indentation);
}

bool Editor::holdsHeader(const std::string &Path,
                         const std::string &Header) const {
  if (fs::path(Path).filename() != Header)
    return false;
  std::string_view Text = embeddedText(supportHeaders(), Header);
  std::string Found = NewFiles.contains(Path) ? NewFiles.at(Path)
                                              : Files.read(Path).value_or("");
  std::erase(Found, '\r');
  // Of a header in parts a project has only some; see HeaderParts.h.
  return Found == Text || (Text.find("// part ") != std::string_view::npos &&
                           Found.starts_with(Text.substr(0, Text.find('\n'))));
}

void Editor::addHeader(const std::string &Path, const std::string &Header) {
  if (Files.read(Path))
    throw Refusal{{Path},
                  "the project has a " + named(Header) +
                      " that is not the one this version writes"};
  NewFiles[Path] = embeddedText(supportHeaders(), Header);
}

std::string Editor::placeHeader(const SourceFile &Beside,
                                const std::string &Header) {
  auto Holds = [&](const std::string &Path) {
    return holdsHeader(Path, Header);
  };
  for (const FileContents *Added : {&Files.Overlay, &std::as_const(NewFiles)})
    for (const auto &[Path, Contents] : *Added)
      if (Holds(Path))
        return Path;
  if (auto Found = std::ranges::find_if(Files.Files, Holds);
      Found != Files.Files.end())
    return *Found;

  std::string Path = fs::path(Beside.Path).replace_filename(Header);
  addHeader(Path, Header);
  return Path;
}

/// A compiler looks for a quoted name beside the link through which it got the
/// file. So the name must lead to the header from each such folder, and from
/// the file's own. If none does, each of them gets the header.
std::string Editor::includeName(const SourceFile &File,
                                const std::string &Header) {
  const fs::path Path = placeHeader(File, Header);
  std::vector<fs::path> Folders = {fs::path(File.Path).parent_path()};
  if (auto Linked = Files.LinkFolders.find(File.Path);
      Linked != Files.LinkFolders.end())
    llvm::append_range(Folders, Linked->second);
  if (Folders.size() == 1)
    return Path.lexically_relative(Folders[0]);

  for (const fs::path &Folder : Folders)
    if (!Files.isEditable((Folder / Header).string()))
      throw Refusal{{File.Path},
                    "this file is compiled through a link outside the "
                    "project's folder, from where " +
                        named(Header) + " would not be found"};
  for (const fs::path &From : Folders)
    if (fs::path Name = Path.lexically_relative(From);
        llvm::all_of(Folders, [&](const fs::path &Folder) {
          return (Folder / Name).lexically_normal() == Path;
        }))
      return Name;
  for (const fs::path &Folder : Folders)
    if (!holdsHeader(Folder / Header, Header))
      addHeader(Folder / Header, Header);
  return Header;
}

/// Where an #include can stand so that it reaches \p Offset: after the last one
/// that does, or else after the include guard. Empty for the top of the file.
/// \p IsThere tells whether one of those already names \p Header.
static std::optional<size_t> includePoint(const SourceFile &File, size_t Offset,
                                          const std::string &Header,
                                          bool &IsThere) {
  struct Branch {
    std::optional<size_t> Point;
    bool HasHeader = false;
  };
  std::vector<Branch> Open(1);
  int Braces = 0;
  for (size_t Index = 0; Index < File.tokenAt(Offset); ++Index) {
    const Token &Next = File.Tokens[Index];
    if (!Next.InDirective)
      Braces += (Next.Text == "{") - (Next.Text == "}");
    std::string_view Name = directiveAt(File, Index);
    if ((Name.starts_with("el") || Name == "endif") && Open.size() > 1)
      Open.pop_back();
    if (Name.starts_with("if") || Name.starts_with("el"))
      Open.push_back(Open.back());
    bool IsGuard =
        (Name == "define" && Index == 3 && directiveAt(File, 0) == "ifndef") ||
        (Name == "pragma" && Index == 0);
    if (Braces == 0 && (Name == "include" || IsGuard) &&
        Index + 2 < File.Tokens.size()) {
      Open.back().Point = File.lineEnd(Next.Offset);
      Open.back().HasHeader |=
          File.Tokens[Index + 2].Text.ends_with(Header + "\"");
    }
  }
  IsThere = Open.back().HasHeader;
  return Open.back().Point;
}

void Editor::include(const SourceFile &File, size_t Offset,
                     const std::string &Header) {
  std::string Line = "#include \"" + includeName(File, Header) + "\"";
  // An #include that starts at Offset gives way to this one.
  if (size_t Hash = File.tokenAt(Offset);
      Hash < File.Tokens.size() && directiveAt(File, Hash) == "include")
    return replace({&File, Offset,
                    File.Tokens[File.tokenAt(File.lineEnd(Offset)) - 1].End},
                   Line);
  bool IsThere = false;
  std::optional<size_t> Point = includePoint(File, Offset, Header, IsThere);
  if (IsThere)
    return;
  // A comment that opens on that line would swallow the new one.
  if (Point) {
    llvm::StringRef Before =
        llvm::StringRef(File.Text).slice(File.lineStart(*Point), *Point);
    if (Before.count("/*") > Before.count("*/"))
      Point = File.Text.find("*/", *Point) + 2;
    insert(File, *Point, "\n" + Line);
  } else {
    size_t First = File.Tokens[0].Offset;
    insert(File, First, Line + "\n\n");
  }
}

Candidate Editor::finish(std::string Summary) const {
  return {.Summary = std::move(Summary), .Edits = Edits, .NewFiles = NewFiles};
}

} // namespace smfit
