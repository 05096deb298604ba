# Part of run.sh: builds and runs one tree.
# shellcheck shell=sh disable=SC2154

remove() {
  rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1" && rm -rf "$1"; }
}

children() {
  { ps -A -o pid= -o ppid= ||
    sed 's/ (.*) . / /' /proc/[0-9]*/stat; } 2>/dev/null |
    awk -v parent="$1" '$2 == parent { print $1 }'
}

end_process() {
  kill -s STOP "$1" 2>/dev/null || return 0
  for child in $(children "$1"); do end_process "$child"; done
  kill -s KILL "$1" 2>/dev/null
}

# Fills in the places that smfit left open in a file, which keeps its mode.
localize() {
  LC_ALL=C sed "s|@SMFIT_TREE@|$work/tree|g; s|@SMFIT_NVCC@|$work/cuda/bin/nvcc|g" \
    "$1" >"$work/localized" && chmod u+w "$1" && cat "$work/localized" >"$1"
}

# Whether the folder's files pass the limit, together with the outputs that the
# command has written if it is a run.
wrote_too_much() {
  {
    find "$2" -type f -exec ls -ln {} +
    case $1 in
    run-*) (cd "$work/tree" && find_outputs -newer "$work/long-ago" -exec ls -ln {} +) ;;
    esac
  } 2>/dev/null |
    awk -v limit="$output_limit" '{ sum += $5 } END { exit !(sum > limit * 1048576) }'
}

# Leaves the first 64 KB of each file in the folder.
cut_short() {
  for large in "$1"/*; do
    [ -z "$(find "$large" -prune -type f -size +128)" ] ||
      dd if=/dev/null of="$large" bs=512 seek=128 2>/dev/null
  done
}

# execute COMMAND SECONDS FOLDER [VARIABLE=VALUE...]
execute() {
  cp "$kit/commands/$1" "$work/command" && localize "$work/command"
  step=$1 seconds=$2 step_folder=$3
  shift 3
  rm -f "$work/too-slow"
  (
    cd "$work/tree" || exit
    export PATH="$work/cuda/bin:$PATH"
    export NVCC="$work/cuda/bin/nvcc" CUDACXX="$work/cuda/bin/nvcc"
    if [ -n "$libraries" ]; then
      export LIBRARY_PATH="$libraries${LIBRARY_PATH:+:$LIBRARY_PATH}"
      export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    fi
    unset SMFIT_WORK
    exec env "$@" sh "$work/command"
  ) </dev/null &
  job=$!
  (
    waited=0
    while kill -0 "$job"; do
      if [ "$waited" -ge "$seconds" ]; then : >"$work/too-slow" && end_process "$job"; fi
      if [ "$waited" -gt 0 ] && wrote_too_much "$step" "$step_folder"; then
        : >"$work/too-much-$job" && end_process "$job"
      fi
      sleep 1
      waited=$((waited + 1))
    done
  ) </dev/null >/dev/null 2>&1 &
  wait "$job"
  status=$?
  too_much=$work/too-much-$job job=
  [ ! -f "$work/too-slow" ] || status="timeout $seconds"
  if [ -f "$too_much" ] || wrote_too_much "$step" "$step_folder"; then
    status="output $output_limit"
    rm -f "$too_much"
    cut_short "$step_folder"
  fi
  echo "$status" >"$step_folder/status"
  [ "$status" = 0 ]
}

# Outputs are dated back before each run, so that only what that run wrote is
# collected, and never a file that came with the tree.
# shellcheck disable=SC2016
run_once() {
  mkdir -p "$1/$2" "$1/files/$2"
  (cd "$work/tree" && find_outputs -exec touch -t 200201010000 {} +)
  execute "run-$2" "$run_limit" "$1/$2" "SMFIT_RECORD=$1/$2" \
    "SMFIT_LAUNCH_LIMITS=$enforced" \
    "LD_PRELOAD=$recorder${LD_PRELOAD:+ $LD_PRELOAD}" \
    >"$1/$2/stdout" 2>"$1/$2/stderr"
  case $status in
  output*)
    say "it wrote more than $output_limit MB, which SMFIT_OUTPUT_LIMIT may raise"
    return 1
    ;;
  esac
  (cd "$work/tree" && find_outputs -newer "$work/long-ago" -exec sh -c '
    for file; do mkdir -p "$0/${file%/*}" && cp "$file" "$0/$file" || exit; done
    ' "$1/files/$2" {} +) || fail "cannot save the output files"
  [ "$status" = 0 ]
}

run_all() {
  run=1 all_ran=yes
  while [ "$run" -le "$runs" ]; do
    say "running $1 ($run of $runs$3)"
    if ! run_once "$results/$1/$2" "$run"; then
      say "that run failed (status $status)"
      all_ran=no
    fi
    run=$((run + 1))
  done
  [ "$all_ran" = yes ]
}

# A second pass from the same state shows what varies by itself. It starts in a
# later second than the first, so that every clock has moved.
run_twice() {
  cp -pPR "$work/tree" "$work/built" || exit 2
  began=$(date +%s)
  run_all "$1" 1 '' || return
  took=$(($(date +%s) - began))
  [ "$took" -gt 1 ] || sleep 1
  # A port that takes a hundred times as long has hung.
  patience=${patience:-$((120 + 100 * took))}
  echo "$patience" >"$results/$1/patience"
  remove "$work/tree" && mv "$work/built" "$work/tree" || exit 2
  run_all "$1" 2 ', again'
}

show_errors() {
  {
    grep -v -i -E '^(checking |-- )|warning *:' "$1" | grep -i -E \
      '(error|fatal)[^ ]*( [^ ]+)? *:|undefined reference|not found|No such file|No rule to|cannot find' ||
      tail -n 3 "$1"
  } | sed 's/^/  /;3q' >&2
}

try_tree() {
  limit=${SMFIT_TIME_LIMIT:-${time_limit:-7200}}
  case $limit in
  '' | *[!0-9]*) fail "SMFIT_TIME_LIMIT takes a number of seconds" ;;
  esac
  run_limit=${SMFIT_TIME_LIMIT:-${time_limit:-${patience:-$limit}}}
  enforced=$launch_limits
  if [ "$1" = original ] || [ "$gpu" = "$target" ]; then enforced=; fi

  mkdir "$results/$1"
  remove "$work/tree" && remove "$work/built"
  cp -PR "$kit/$1" "$work/tree" || exit 2
  # shellcheck disable=SC1090
  (cd "$work/tree" && . "$kit/$1.prepare") || fail "cannot prepare the copy of $1"
  install_wrapper "$1"

  say "building $1"
  # A compiler that is killed leaves its temporary files.
  mkdir -p "$work/tmp"
  if ! execute "build-$1" "$limit" "$results/$1" "TMPDIR=$work/tmp" \
    >"$results/$1/build.log" 2>&1; then
    say "$1 does not build here (status $status):"
    show_errors "$results/$1/build.log"
  elif [ "$1" = ported ]; then
    run_all "$1" 1 '' && : >"$results/$1/worked"
  else
    run_twice "$1" && : >"$results/$1/worked"
  fi
}
