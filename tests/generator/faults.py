"""The legality tests that mutants.py switches off, one at a time."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

# Given a source file and a C++ condition, breaks the code where that holds.
Breaker = Callable[[str, str], str]


@dataclass(frozen=True)
class Fault:
    # Where two tests guard one condition, two faults share a name.
    name: str
    rewrite: str
    family: str
    # Of the kernels that should show it; empty for those that have none.
    hazard: str
    # Below transforms/.
    file: str
    breaker: Breaker


def only_match(pattern: str, text: str) -> re.Match[str]:
    matches = list(re.finditer(pattern, text))
    if len(matches) != 1:
        raise LookupError(f"{len(matches)} places match {pattern}")
    return matches[0]


def spaced(code: str) -> str:
    """Matches the code wherever its lines are broken."""
    return r"\s+".join(map(re.escape, code.split()))


def returns(function: str, answer: str = "") -> Breaker:
    """The function gives this answer at once."""
    def breaker(text: str, is_on: str) -> str:
        at = only_match(re.escape(function) + r"\([^;{]*\{", text).end()
        return f"{text[:at]} if ({is_on}) return {answer};{text[at:]}"
    return breaker


def skips(reason: str, instead: str = "") -> Breaker:
    """The statement that gives this reason for a refusal is not run."""
    def breaker(text: str, is_on: str) -> str:
        before = text[:only_match(re.escape(reason), text).start()]
        at = max(before.rfind(word) for word in ("throw ", "Refuse(", "stick("))
        return f"{text[:at]}if ({is_on}) {{ {instead} }} else {text[at:]}"
    return breaker


def takes(test: str, answer: str) -> Breaker:
    """The test has this answer."""
    def breaker(text: str, is_on: str) -> str:
        found = only_match(spaced(test), text)
        return f"{text[:found.start()]}({is_on} ? {answer} : bool({found[0]})){text[found.end():]}"
    return breaker


def of(rewrite: str, family: str, file: str, *faults: tuple[str, str, Breaker]) -> list[Fault]:
    return [Fault(name, rewrite, family, hazard, file, breaker) for name, hazard, breaker in faults]


FAULTS = [
    *of("overlay", "phases", "analysis/Lifetimes.cpp",
        ("values never live together", "lives overlap", returns("Lifetimes::spoiledRead", "nullptr")),
        ("no barrier is needed", "no barrier between", returns("Lifetimes::gaps", "{}")),
        ("every barrier is run", "barrier not always run", returns("Lifetimes::runsWith", "true")),
        ("a barrier may go anywhere", "both in a divergent branch", returns("Lifetimes::mayHoldBarrier", "true")),
        ("values are written anew", "partly written anew", returns("Lifetimes::isRewrittenAfter", "true")),
        ("each round writes alike", "rounds write apart", returns("bool isRepeated", "true")),
        ("every test is uniform", "divergent branch", returns("Predicate uniformGuards", "allOf(When.Guards)")),
        ("no address is kept", "address kept", returns("Lifetimes::reaching", "accessesTo(Run, Array)"))),
    *of("privatize", "phases", "analysis/Ownership.cpp",
        ("all accesses name one owner", "another's row", takes("llvm::all_equal(Column)", "true")),
        ("an index stays in its run", "past the own run", returns("void requireWithin")),
        ("owners differ", "two threads a row", skips("may be used by more than one thread")),
        ("a stride spans the block", "narrow stride",
         takes("proves(Run.Table, Each->When.given(), within(Owner, 0, Width - 1))", "true"))),
    *of("privatize", "phases", "rewrites/Privatize.cpp",
        ("all accesses name one owner", "another's row", takes("Value != Part.Owner", "false"))),
    *of("bypass", "phases", "analysis/Copies.cpp",
        ("the source is not written", "source written", returns("void requireUnwrittenSource")),
        ("each read is filled", "partly filled anew", returns("void checkReads")),
        ("no border of zeros", "zeros inside", returns("void findPadding")),
        ("zeros are a border", "zeros inside", skips("are not shown to be a border")),
        ("there is one source", "two sources", skips("is filled from more than one place")),
        ("each value is a copy", "changed copy", skips("is given a value that is no plain copy", "return;")),
        ("all threads copy alike", "source by thread", returns("bool areSteady", "true")),
        ("reads keep to their rows", "read across rows", skips("this read depends on how"))),
    *of("bypass", "phases", "rewrites/Aliasing.cpp",
        ("buffers are apart", "source aliased", returns("bool areApart", "true"))),
    *of("bypass", "phases", "rewrites/Fills.cpp",
        ("a fill does nothing else", "fill does more", returns("bool reachesOut", "false"))),

    *of("strip-mine", "tables", "analysis/Walks.cpp",
        ("only the loop reads", "read outside", skips("is also read here, outside the loop", "return;")),
        ("every read has a step", "read by data", skips("does not move by a fixed step", "return;")),
        ("reads have one step", "two steps",
         takes("Table.Step && Table.Step * Table.RowBytes != Stride", "false")),
        ("a fill can be repeated", "fill writes more", returns("void requireRepeatable"))),
    *of("strip-mine", "tables", "rewrites/StripMineFill.cpp",
        ("a fill leaves no value", "fill leaves a value", skips("and leaves a value in it")),
        ("a store can be left out", "store has an effect", returns("bool isBare", "true")),
        ("a fill reads no variable by address", "fill reads a variable", skips("which points to one of the")),
        ("a fill's variables stay", "", returns("void keepValue"))),
    *of("strip-mine", "tables", "rewrites/StripMinePlan.cpp",
        ("the table's source stays", "source written", returns("std::string doubtAboutSources", '""')),
        ("walks keep to their rows", "read across rows", returns("void requireWithinRows")),
        ("no other pointer writes it", "source aliased", takes("!Meanwhile.Accesses.empty()", "false"))),
    *of("strip-mine", "tables", "rewrites/StripMine.cpp",
        ("the walk has no barrier", "barrier in the walk", skips("walks the table holds a barrier")),
        ("a break can stand for a return", "return in an inner loop", skips("threads that return here"))),
    *of("strip-mine", "tables", "rewrites/Lockstep.cpp",
        ("a return ends its statement", "return in the middle", returns("bool endsIt", "true"))),

    *of("split", "stages", "rewrites/SplitState.cpp",
        ("no block waits", "blocks wait", returns("void requireNoWaiting")),
        ("no address crosses in a number", "address kept", takes("Escaped.isShared()", "false")),
        ("a pointer to a variable can cross", "pointer to a variable", skips("points to a thread's variable")),
        ("a pointer has one array", "pointer into two arrays", skips("points to a thread's variable")),
        ("no pointer is null", "pointer may be null", skips("it may be null")),
        ("no value comes from memory", "value from memory",
         takes("isPlainValue(*Variable.getInit(), Context)", "true")),
        ("no value comes from a changed one", "value from a changed one", takes("Part->Changed.empty()", "true"))),
    *of("split", "stages", "rewrites/SplitPlan.cpp",
        ("everything can be carried", "pointer into two arrays", takes("IsFetchedLater && It.Stuck", "false")),
        ("every array can be copied", "dynamic array",
         skips("is used on both sides of the cut", "for (auto &Part : Plan.Parts) Part.Needed[Place] = {}; return;")),
        ("all threads help to copy", "return before a copy", takes("*State.Returns.begin() <= Part.Last", "false"))),

    *of("dynamic", "capacities", "rewrites/DynamicNeed.cpp",
        ("every store has a bound", "index from memory", skips("has no bound in terms of")),
        ("stores keep to their rows", "store across rows",
         takes("pastItsRow(*In, *Variable, Access::Mode::Write)", "false")),
        ("every store is seen", "address kept", skips("Hidden->What}"))),
    *of("dynamic", "capacities", "analysis/LaunchTerms.cpp",
        ("no factor is negative", "negative step", returns("bool isNotNegative", "true")),
        ("the first branch is taken", "larger branch", takes("proves(Table, Given, *It.Choice)", "true"))),

    *of("spill-tail", "halos", "rewrites/SpillStart.cpp",
        ("a use stays in the start", "", takes("std::cmp_less_equal(End + Bytes(), Head)", "true"))),
    *of("spill-tail", "elements", "rewrites/SpillTail.cpp",
        ("an element is read at once", "reference kept", returns("bool isOnlyValue", "true")),
        ("an assignment gives a value", "result kept", takes("cast<Expr>(Use[At])->isPRValue()", "!isa<ArraySubscriptExpr>(Use[At])")),
        ("a choice is read at once", "choice kept", takes("!isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(User)", "true")),
        ("every use is seen", "type taken", takes("areAllUsesSeen(Trial, Source, Array)", "true"))),

    *of("retile", "tiles", "rewrites/Capacity.cpp",
        ("indices stay inside", "index up to a size", skips("this index is not shown to stay")),
        ("no size is clamped", "size clamped", skips("a run-time value is measured against")),
        ("threads do not count items", "one thread an item", skips("here there is one thread for each")),
        ("the grid makes up for it", "one block", skips("is not seen to set the grid")),
        ("no other array shrinks", "local array", skips("would shrink too"))),
]
