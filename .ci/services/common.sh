# Sourced by the scripts beside it. Sets $tools, and $data and $port from the arguments.
set -euo pipefail

tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/.tools
mkdir -p "$tools"

if [[ $# == 1 && $1 == install ]]; then
  data=
elif [[ $# == 2 && $2 =~ ^[1-9][0-9]{3,4}$ ]]; then
  mkdir -p "$1"
  data=$(cd "$1" && pwd)
  port=$2
else
  echo "usage: $0 DATA_FOLDER PORT, or $0 install" >&2
  exit 2
fi

# Runs the function `install` unless it has already filled the folder. Exits if that was all to do.
install_once() {
  if [[ ! -e $1/.installed ]]; then
    rm -rf "$1"
    install >&2
    touch "$1/.installed"
  fi
  [[ -n $data ]] || exit 0
}
