#include "transforms/frontend/Sources.h"

#include "transforms/frontend/Tokens.h"
#include "transforms/support/Embedded.h"
#include "transforms/support/LineEnds.h"

#include "llvm/Support/VirtualFileSystem.h"

#include <filesystem>

namespace smfit {

EmbeddedFiles preludeFiles();

bool isTooLarge(const llvm::Twine &File) {
  llvm::sys::fs::file_status Status;
  return !llvm::sys::fs::status(File, Status) &&
         (Status.getSize() > (MaxSourceMegabytes << 20) ||
          llvm::sys::fs::is_other(Status));
}

std::string Sources::resolve(std::string_view Path) const {
  std::string File(Path);
  for (size_t Hops = 0; Hops <= Copies.size(); ++Hops) {
    std::error_code Error;
    if (std::string Real = std::filesystem::weakly_canonical(File, Error);
        !Error)
      File = Real;
    auto Original = Copies.find(File);
    if (Original == Copies.end())
      break;
    File = Original->second;
  }
  return File;
}

std::optional<std::string> Sources::bytes(std::string_view Path) const {
  std::string File = resolve(Path);
  if (auto Found = Overlay.find(File); Found != Overlay.end())
    return Found->second;
  if (isTooLarge(File))
    return std::nullopt;
  if (auto Buffer = llvm::MemoryBuffer::getFile(File))
    return (*Buffer)->getBuffer().str();
  return std::nullopt;
}

std::optional<std::string> Sources::read(std::string_view Path) const {
  std::optional<std::string> Text = bytes(Path);
  return Text ? std::optional(withLineFeeds(std::move(*Text))) : std::nullopt;
}

bool Sources::isEditable(std::string_view File) const {
  return File.starts_with(Root.ends_with('/') ? Root : Root + "/");
}

namespace {

namespace vfs = llvm::vfs;

/// Serves the project's files from memory, each under its resolved name.
class SourceFileSystem : public vfs::ProxyFileSystem {
public:
  SourceFileSystem(const Sources &Files, FileWatcher Watch)
      : ProxyFileSystem(vfs::createPhysicalFileSystem().release()),
        Files(Files), Watch(std::move(Watch)) {
    for (const EmbeddedFile &Header : preludeFiles())
      Memory.addFile(llvm::Twine(PreludeFolder) + "/" + Header.Path, 0,
                     llvm::MemoryBuffer::getMemBuffer(Header.Text));
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine &Path) override {
    tell(FileQuery::Status, Path);
    std::optional<std::string> Held = load(Path.str());
    if (!Held)
      return ProxyFileSystem::status(Path);
    llvm::ErrorOr<vfs::Status> Found = Memory.status(*Held);
    return Found ? vfs::Status::copyWithNewName(*Found, Path) : Found;
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const llvm::Twine &Path) override {
    tell(FileQuery::Text, Path);
    if (isTooLarge(Path))
      return std::make_error_code(std::errc::file_too_large);
    std::optional<std::string> Held = load(Path.str());
    if (!Held)
      return ProxyFileSystem::openFileForRead(Path);
    return vfs::File::getWithPath(Memory.openFileForRead(*Held), Path);
  }

  bool exists(const llvm::Twine &Path) override { return bool(status(Path)); }

  vfs::directory_iterator dir_begin(const llvm::Twine &Path,
                                    std::error_code &Error) override {
    tell(FileQuery::Listing, Path);
    return ProxyFileSystem::dir_begin(Path, Error);
  }

private:
  void tell(FileQuery Kind, const llvm::Twine &Path) const {
    if (Watch)
      Watch(Kind, Path.str());
  }

  /// The name of \p Path in Memory; empty if the disk is to answer.
  std::optional<std::string> load(const std::string &Path) {
    if (Path.starts_with(PreludeFolder))
      return Path;
    std::string File = Files.resolve(Path);
    if (Memory.exists(File))
      return File;
    auto Later = Files.Overlay.lower_bound(File);
    if (Later != Files.Overlay.end() && Later->first.starts_with(File + "/") &&
        !getUnderlyingFS().exists(File))
      load(Later->first); // A folder that only generated headers make.
    else if (Files.Overlay.contains(File) ||
             (Files.isEditable(File) && llvm::sys::fs::is_regular_file(File)))
      if (std::optional<std::string> Text = Files.read(File))
        Memory.addFile(File, 0,
                       llvm::MemoryBuffer::getMemBufferCopy(
                           withJoinedChevrons(*Text), File));
    return Memory.exists(File) ? std::optional(File) : std::nullopt;
  }

  const Sources &Files;
  FileWatcher Watch;
  vfs::InMemoryFileSystem Memory;
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> makeFileSystem(const Sources &Files,
                                                         FileWatcher Watch) {
  return llvm::makeIntrusiveRefCnt<SourceFileSystem>(Files, std::move(Watch));
}

} // namespace smfit
