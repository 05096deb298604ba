#!/bin/sh
# Builds and runs each tree of this kit, in a copy, and records what it did.
#
#   sh run.sh [RESULTS]      default: the folder `results` beside this script
#
# Take that folder back to smfit, whose --results option gives the verdict.
#
#   SMFIT_NVCC          the compiler (default: nvcc in PATH)
#   SMFIT_GPU           the GPU's capability, such as 13 (default: ask the driver)
#   SMFIT_TIME_LIMIT    seconds for each build and each run
#   SMFIT_OUTPUT_LIMIT  megabytes that each of them may leave in RESULTS
#   TMPDIR              where to build
#
# shellcheck disable=SC1091,SC2154

unset CDPATH
kit=$(cd -- "$(dirname -- "$0")" && pwd) || exit 2

say() { printf '%s\n' "smfit: $*" >&2; }
fail() {
  say "error: $*"
  exit 2
}

output_limit=8192
. "$kit/settings.sh" || exit 2
output_limit=${SMFIT_OUTPUT_LIMIT:-$output_limit}
case $output_limit in
*[!0-9]*) fail "SMFIT_OUTPUT_LIMIT takes a number of megabytes" ;;
esac
. "$kit/support/machine.sh"
. "$kit/support/trial.sh"

open_results() {
  case $1 in
  /*) results=$1 ;;
  *) results=$PWD/$1 ;;
  esac
  if [ -f "$results/smfit-results.json" ]; then
    earlier=1
    while [ -e "${results%/}.$earlier" ]; do earlier=$((earlier + 1)); done
    mv "$results" "${results%/}.$earlier" || exit 2
    say "earlier results are now in ${results%/}.$earlier"
  fi
  mkdir -p "$results" || exit 2
  [ -z "$(ls -A "$results")" ] || fail "'$results' is not empty"
  cp "$kit/smfit-kit.json" "$results/smfit-results.json" || exit 2
}

# Build files cannot hold every path, so the work is done under a plain one.
# All trees are built at the same place, as programs may print it.
open_work() {
  work=${SMFIT_WORK:-${TMPDIR:-/tmp}/smfit-kit-$$}
  case $work in
  [!/]* | *[!A-Za-z0-9_./-]*) work=/tmp/smfit-kit-$(printf %s "$work" | cksum | tr -cd 0-9) ;;
  esac
  (umask 077 && mkdir "$work") || fail "cannot create '$work'"
  job=
  trap '[ -z "$job" ] || end_process "$job"; remove "$work"' EXIT
  trap 'exit 130' HUP INT TERM
  touch -t 200201010000 "$work/long-ago"
}

# Results name their trees by content, so an edited kit would mislead.
check_seal() {
  [ -f "$kit/$1.cksum" ] || return 0
  sh "$kit/support/checksums.sh" "$kit/$1" |
    LC_ALL=C comm -23 "$kit/$1.cksum" - >"$work/changed"
  [ ! -s "$work/changed" ] ||
    fail "$1/$(sed 's/^[0-9]* [0-9]* ..//;q' "$work/changed") was changed" \
      "or lost since the kit was written; write the kit again"
}

# A first look; it knows nothing of tolerances, or of what varies by itself.
glance() {
  say "ported against $1, at first sight:"
  for part in files copies printed; do
    before=$("$part" "$results/$1/1") after=$("$part" "$results/ported/1")
    if [ "$before" != "$after" ]; then
      say "  $part: not identical"
    elif [ -n "$before" ]; then
      say "  $part: identical"
    fi
  done
}

files() { sh "$kit/support/checksums.sh" "$1/files"; }

copies() { cat "$1"/*/*.rec 2>/dev/null | grep '^copy'; }
printed() { cat "$1"/*/stdout | cksum; }

worked() {
  [ -f "$results/$1/worked" ] && ! grep -q -s '^failed' "$results/$1"/1/*/*.rec
}

summarize() {
  baseline=original
  if ! worked original && worked reference; then
    baseline=reference
    say "the original does not work here, so ported is compared with the reference port"
  fi
  if worked "$baseline" && worked ported; then glance "$baseline"; fi
  say "for the verdict, give this folder to smfit's --results: $results"
}

open_work
for tree in $trees; do check_seal "$tree"; done
open_results "${1:-$kit/results}"
survey_machine
for tree in $trees; do try_tree "$tree"; done
: >"$results/finished"
[ -n "${SMFIT_WORK-}" ] || summarize
