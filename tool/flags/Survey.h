// Which flags meet in which compilation.
//
// A build that can be asked tells so itself: in a copy, a macro of its own is
// put before every flag, and the macros in each nvcc command name the flags
// that reached it, whatever conditionals, includes and functions lay between.
// For other builds, the flags are followed through the variables, down every
// branch.

#pragma once

#include "tool/flags/Trace.h"

namespace smfit {

using FlagList = std::vector<const Flag *>;

/// What is passed to nvcc together.
struct Compilation {
  /// In the order of the command line.
  std::vector<const Flag *> Flags;
  std::vector<Site> Sites;
  /// What the build passes, if it was asked.
  std::optional<Images> Embedded;
  /// What it passes from no site that was found.
  Images Foreign;
};

/// A place where a flag can be put for a command that has none.
struct Opening {
  const BuildFile *File;
  const Statement *In;
  /// The flag goes after it.
  const Word *After;

  /// Whether it follows the compiler's name, not a variable's last word.
  bool inCommand() const { return After != &In->Words.back(); }
  size_t offset() const;
};

class Survey {
public:
  Survey(const Project &Loaded, const FileContents &Contents,
         const Toolkit *Release);
  Survey(const Survey &) = delete;
  Survey &operator=(const Survey &) = delete;

  std::vector<BuildFile> Files;
  std::vector<Flag> Flags;
  /// Those of the project's build, and of the files it was generated from.
  std::vector<Compilation> Active;
  /// Those of branches not taken, and of other builds.
  std::vector<Compilation> Inactive;
  /// Whether the build gave its commands.
  bool Asked = false;
  /// The files that make read, if it was asked.
  std::set<std::string> Makefiles;
  /// Whether some command gets no architecture at all.
  bool HasBareCommands = false;
  /// Where those commands can be given one.
  std::vector<Opening> Openings;
  /// Likewise for the commands that link device code.
  bool HasBareLinks = false;
  std::vector<Opening> LinkOpenings;
  /// What the relocatable code holds that they link.
  Images Relocatable;

private:
  bool probe(const Project &Loaded, const FileContents &Contents,
             const std::vector<Compilation> &Followed,
             const std::vector<Opening> &Candidates);
  void chooseBuilds(std::vector<Compilation> Followed,
                    const std::vector<Opening> &Candidates);
  void ask(const Project &Probed, const std::vector<Opening> &Candidates);
  void addUnasked(const std::vector<Compilation> &Followed,
                  const Project &Probed);
  std::vector<Compilation> follow(const BuildFile &File) const;
  std::vector<Compilation> withValues(const std::vector<const Flag *> &Passed,
                                      const std::optional<Images> &Embedded,
                                      Effort &Work,
                                      bool DefaultOnly = false) const;
  bool isPassedOver(const Phrase &Words, Effort &Work) const;
  bool belongsElsewhere(const Site &Value, const FlagList &Passed,
                        Effort &Work) const;
  void addDefaultPart(Compilation Unit, Effort &Work);

  const Toolkit *Release;
};

/// Each mention of nvcc as a command, and the end of each variable that holds
/// flags for nvcc alone.
std::vector<Opening> findOpenings(std::span<const BuildFile> Files);

} // namespace smfit
