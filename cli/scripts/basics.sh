# shellcheck shell=bash
# What every script needs. It lies in this crate because `peace fetch-libtorch` holds a copy.

# Downloads are kept per user, so that every checkout shares them.
PEACE_CACHE="${PEACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/peace}"

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# need COMMAND HOW_TO_GET_IT
need() { command -v "$1" >/dev/null 2>&1 || fail "$1 is missing. $2"; }

need_python() {
  local advice="Install Python 3.11 or later: 'apt install python3 python3-venv' or https://www.python.org"
  need python3 "$advice"
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "This Python is too old. $advice"
  python3 -c 'import ensurepip, venv' 2>/dev/null ||
    fail "Python's venv module is missing. Install it: 'apt install python3-venv'."
}
