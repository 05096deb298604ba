// The project's files as the front end sees them: the disk, with edits that
// exist only in memory laid over it.

#pragma once

#include "transforms/model/Edit.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <functional>
#include <optional>
#include <set>
#include <vector>

namespace llvm {
class Twine;
namespace vfs {
class FileSystem;
} // namespace vfs
} // namespace llvm

namespace smfit {

/// Where smfit's own CUDA headers appear.
inline constexpr std::string_view PreludeFolder = "/smfit-prelude";

inline constexpr uint64_t MaxSourceMegabytes = 64;

/// Whether \p File is over that size or, like a pipe, may have no end. Such a
/// file is never read.
bool isTooLarge(const llvm::Twine &File);

struct Sources {
  /// Only files below this folder may be edited.
  std::string Root;
  /// Every C, C++ and CUDA file below Root, built or not; copies excepted.
  std::vector<std::string> Files;
  /// Files that the build makes by copying, and what it copies them from.
  std::map<std::string, std::string> Copies;
  FileContents Overlay;
  /// Where the compiler looks for what a file includes, in place of the file's
  /// own folder, as it gets the file through a link there. Analysis fills it.
  std::map<std::string, std::set<std::string>> LinkFolders;

  /// The file whose text \p Path has, once links and copies are followed.
  std::string resolve(std::string_view Path) const;
  /// As it is stored.
  std::optional<std::string> bytes(std::string_view Path) const;
  /// The same, but that each line ends in a line feed. No offset changes.
  std::optional<std::string> read(std::string_view Path) const;
  bool isEditable(std::string_view File) const;
};

/// What can be asked about a path.
enum class FileQuery { Status, Text, Listing };

/// Told of each question before it is answered.
using FileWatcher = std::function<void(FileQuery, const std::string &Path)>;

/// \p Files and the prelude, for Clang. \p Files must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileSystem(const Sources &Files, FileWatcher Watch = {});

} // namespace smfit
