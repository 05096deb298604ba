#include "transforms/rewrites/Rewrites.h"

#include <stdexcept>

namespace smfit {

Analysis withEdits(const Analysis &Project, const Candidate &Change) {
  std::map<std::string, std::vector<Edit>> ByFile;
  for (const Edit &Each : Change.Edits)
    ByFile[Each.File].push_back(Each);
  FileContents Contents = Change.NewFiles;
  for (const auto &[File, Edits] : ByFile)
    try {
      Contents[File] = applyEdits(Project.sources().bytes(File).value(), Edits);
    } catch (const std::logic_error &) {
      // Another rewrite may still serve.
      throw Refusal{{File},
                    "its edits would overlap, which is a fault in smfit"};
    }
  return Project.withChanges(Contents, Change.Defines);
}

} // namespace smfit
