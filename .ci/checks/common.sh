# Sourced by the checks beside it, which run from the repository's root.
set -euo pipefail

tools=$PWD/.tools
vitrine=$(realpath -m "${VITRINE_TEST_BINARY:-target/debug/vitrine}")
scratch=$(mktemp -d)
servers=()
mkdir -p "$tools"

finish() {
  local status=$? log
  # The last to start goes first, while those that it needs still answer.
  for ((i = ${#servers[@]} - 1; i >= 0; i--)); do
    kill "${servers[i]}" 2>/dev/null && wait "${servers[i]}" || true
  done
  for log in "$scratch"/*.log; do
    [[ $status == 0 || ! -e $log ]] || tail -v -n 15 "$log" >&2
  done
  rm -rf "$scratch"
}
trap finish EXIT

fail() {
  echo "$*" >&2
  exit 1
}

# tool NAME COMMAND... puts .tools/NAME/bin on the PATH. The first time, COMMAND fills $home.
tool() {
  local home=$tools/$1
  if [[ ! -e $home/.installed ]]; then
    rm -rf "$home"
    "${@:2}" >&2
    touch "$home/.installed"
  fi
  PATH=$home/bin:$PATH
}

from_conda() { micromamba create -q -y -p "$home" -c conda-forge "$@"; }

from_pypi() {
  python3 -m venv "$home"
  "$home/bin/pip" install -q --disable-pip-version-check "$@"
}

# from_go MODULE PACKAGE builds a program of a module in .ci/tools. Without optimisation it builds sooner.
from_go() { in_go_module "$1" go build -gcflags='all=-N -l -dwarf=false' -ldflags=-s -o "$home/bin/" "$2"; }

in_go_module() {
  (cd ".ci/tools/$1" && GOMODCACHE=$tools/go/modules GOCACHE=$tools/go/cache GOFLAGS='-modcacherw -buildvcs=false' "${@:2}")
}

# start NAME COMMAND... runs a server until the check ends.
start() {
  "${@:2}" > "$scratch/$1.log" 2>&1 &
  servers+=($!)
}

# Stops the server that was started last, and fails unless it ends cleanly.
stop_last() {
  kill "${servers[-1]}"
  wait "${servers[-1]}"
  unset 'servers[-1]'
}

# await WHAT COMMAND... tries for two minutes.
await() {
  local until=$((SECONDS + 120))
  until "${@:2}" > /dev/null 2>&1; do
    ((SECONDS < until)) || fail "gave up waiting for $1"
    for server in "${servers[@]}"; do
      kill -0 "$server" 2>/dev/null || fail "a server stopped while the check waited for $1"
    done
    sleep 0.25
  done
}
