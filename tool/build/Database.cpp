// compile_commands.json.

#include "tool/build/BuildSystems.h"
#include "tool/build/NvccCommand.h"
#include "tool/build/OpenCLFiles.h"
#include "tool/build/ShellLine.h"
#include "tool/system/InputLimits.h"
#include "transforms/support/InputError.h"

namespace smfit {

static std::vector<std::string> wordsOf(const llvm::json::Object &Entry) {
  const llvm::json::Array *Arguments = Entry.getArray("arguments");
  if (!Arguments)
    return splitShellWords(Entry.getString("command").value_or(""));
  std::vector<std::string> Words;
  for (const llvm::json::Value &Each : *Arguments)
    Words.emplace_back(Each.getAsString().value_or(""));
  return Words;
}

void readDatabase(const fs::path &File, const ScratchCopy *Copy,
                  const Toolkit *Release, Project &Into) {
  auto Reject = [&](const std::string &Why) {
    return InputError("'" + File.string() +
                      "' is no compilation database: " + Why);
  };
  llvm::Expected<llvm::json::Value> Document =
      parseJson(readInput(File, MaxJsonMegabytes));
  if (!Document)
    throw Reject(llvm::toString(Document.takeError()));
  if (!Document->getAsArray())
    throw Reject("it is not a list");

  for (const llvm::json::Value &Each : *Document->getAsArray()) {
    const llvm::json::Object *Entry = Each.getAsObject();
    // `ninja -t compdb` also lists its phony targets.
    if (Entry && Entry->getString("command") == "" && !Entry->get("arguments"))
      continue;
    std::vector<std::string> Words;
    if (Entry)
      Words = wordsOf(*Entry);
    if (Words.empty())
      throw Reject("an entry has neither \"command\" nor \"arguments\"");
    fs::path Directory =
        File.parent_path() / Entry->getString("directory").value_or("").str();
    NvccInvocation Invocation = parseNvcc(
        std::span(Words).subspan(findCudaCompiler(Words).value_or(0) + 1),
        Directory, Release);
    for (const CompileCommand &Command : Invocation.commands())
      Into.Commands.push_back(Copy ? Copy->toUser(Command) : Command);
    if (Invocation.Inputs.empty())
      addHostCommands(std::span(Words).subspan(1), Directory, Copy, Into);
    else
      for (const std::string &Problem : Invocation.Problems)
        Into.Notes.push_back(
            {{Copy ? Copy->toUser(File) : File.string()}, Problem});
  }
}

} // namespace smfit
