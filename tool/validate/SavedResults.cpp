#include "tool/validate/SavedResults.h"

#include "tool/validate/Judge.h"
#include "tool/validate/Kit.h"

#include "llvm/ADT/STLExtras.h"

namespace smfit {

using Manifests = std::map<Role, Manifest>;

static Manifests currentTrees(ValidationRequest Request,
                              const KitDescription &Kit) {
  Request.Compare = Kit.Compare;
  TemporaryFolder Copies;
  Manifests Trees;
  for (Role Which : {Role::Original, Role::Reference, Role::Ported})
    if (Request.variant(Which))
      Trees[Which] =
          stageTree(Request, Which, Copies.path() / roleName(Which)).Sources;
  return Trees;
}

/// What was the port in one kit may be the reference now, so a tree's content
/// decides what it stands for.
static std::optional<Role> identify(Role Then, const Manifest &Sources,
                                    const Manifests &Now) {
  for (Role Which : {Then, Role::Ported, Role::Reference, Role::Original})
    if (Now.contains(Which) && !changedSource(Sources, Now.at(Which)))
      return Which;
  return std::nullopt;
}

/// Gives the trials the roles that their trees have in \p Now. Returns a file
/// that has changed if the port is not among them.
static std::string recast(Session &Ran, const Manifests &Now,
                          const fs::path &Folder) {
  std::map<Role, Trial> Trials;
  std::string Changed;
  for (const auto &[Then, Sources] : Ran.Kit.Trees) {
    // A reference that is the port itself has no entry.
    const Manifest &Own = Now.at(Now.contains(Then) ? Then : Role::Ported);
    if (std::optional<Role> Which = identify(Then, Sources, Now))
      Trials.emplace(*Which, std::move(Ran.Trials[Then]));
    else if (Then != Role::Reference || Changed.empty())
      Changed = "'" + *changedSource(Sources, Own) + "' of the " +
                roleName(Then) + " tree";
    if (Then == Role::Original && Trials.empty())
      break;
  }
  std::string Refusal = "the results in '" + Folder.string() +
                        "' come from other sources" +
                        (Changed.empty() ? "" : ": " + Changed + " differs");
  if (Trials.empty())
    throw InputError(Refusal);
  if (Trials.size() < 2)
    throw OtherPort(Refusal);
  Ran.Trials = std::move(Trials);
  return Ran.Trials.contains(Role::Ported) ? "" : Refusal;
}

Validation judgeResults(const ValidationRequest &Request,
                        std::span<const fs::path> Results) {
  checkRequest(Request);
  std::vector<Session> Sessions;
  // Without a reference of the request's own, the kits' one links the two.
  std::optional<Manifest> KitReference;
  for (const fs::path &Folder : Results) {
    const KitDescription &Kit = Sessions.emplace_back(readResults(Folder)).Kit;
    if (!KitReference && Kit.Trees.contains(Role::Reference))
      KitReference = Kit.Trees.at(Role::Reference);
  }

  std::vector<std::string> Refusals, Notes;
  for (auto [Folder, Ran] : llvm::zip(Results, Sessions)) {
    Manifests Now = currentTrees(Request, Ran.Kit);
    if (KitReference && !Now.contains(Role::Reference))
      Now[Role::Reference] = *KitReference;
    if (Now.contains(Role::Reference) &&
        !changedSource(Now[Role::Reference], Now[Role::Ported]))
      Now.erase(Role::Reference);
    Refusals.push_back(recast(Ran, Now, Folder));

    std::string Named = "the kit behind '" + Folder.string() + "'";
    for (const std::string &Glob : Request.Compare)
      if (!llvm::is_contained(Ran.Kit.Compare, Glob))
        throw InputError(Named + " did not collect '" + Glob +
                         "'; write it again with that --compare");
    if (!Request.Runs.empty() && Request.Runs != Ran.Kit.Runs)
      Notes.push_back(Named + " ran its own commands, not those of --run");
    if (Request.Target && Request.Target != Ran.Kit.Target)
      Notes.push_back(Named + " did not enforce the limits of " +
                      archName(*Request.Target));
    llvm::append_range(Ran.Kit.Ignore, Request.Ignore);
    if (Request.Tolerance)
      Ran.Kit.Tolerance = Request.Tolerance;
  }
  if (!Refusals.empty() && !llvm::is_contained(Refusals, ""))
    throw OtherPort(Refusals.front());
  Validation Result = judgeSessions(Sessions);
  llvm::append_range(Result.Notes, Notes);
  return Result;
}

} // namespace smfit
