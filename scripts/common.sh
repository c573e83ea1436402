# shellcheck shell=bash
# Shared by the scripts in this folder. Source it; it moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

# shellcheck source=cli/scripts/basics.sh
source cli/scripts/basics.sh

need_rust() { need cargo "Install Rust from https://rustup.rs"; }

need_cxx() {
  need "${CXX:-c++}" "Install a C++ compiler: 'apt install g++', 'dnf install gcc-c++' or 'xcode-select --install'."
}

# python_tools NAME REQUIREMENTS_FILE: prints the bin folder of a cached environment holding them.
python_tools() {
  local folder="$PEACE_CACHE/venv-$1"
  if ! cmp -s "$2" "$folder/requirements.txt"; then
    need_python
    say "Installing the Python packages in $2"
    python3 -m venv --clear "$folder" >&2 &&
      "$folder/bin/pip" install --quiet --no-compile --requirement "$2" >&2 &&
      cp "$2" "$folder/requirements.txt" || return 1
  fi
  printf '%s\n' "$folder/bin"
}

# python_package TOOLS FOLDER: builds peace_rl for release into FOLDER, for PYTHONPATH.
python_package() {
  need_rust
  say "Building the Python package"
  "$1/maturin" build --quiet --release --interpreter "$1/python" --out "$2"
  "$1/python" -m zipfile --extract "$2"/*.whl "$2"
}

WASM=wasm32-unknown-unknown

# Puts conda-forge's Rust on the PATH, for machines on which rustup can add no target.
use_conda_rust() {
  local folder="$PEACE_CACHE/rust-cross"
  if [[ ! -d $folder/lib/rustlib/src ]]; then
    need micromamba "Or install rustup, which can add Rust's other targets: https://rustup.rs"
    say "Installing a Rust with other targets into $folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
      rust=1.96 rust-src rust-std-{"$WASM",x86_64-pc-windows-msvc,aarch64-apple-darwin} >&2
  fi
  PATH="$folder/bin:$PATH"
}

has_target() { [[ -d $(rustc --print target-libdir --target "$1" 2>/dev/null) ]]; }

# need_target TARGET: adds it to this Rust, or else puts another on the PATH.
need_target() {
  need_rust
  has_target "$1" && return
  if [[ ! -d $PEACE_CACHE/rust-cross ]] && command -v rustup >/dev/null; then
    rustup target add "$1" >&2 && return
  fi
  use_conda_rust
}

# debian_tool COMMAND PACKAGES...: as root on Debian, installs a missing command.
debian_tool() {
  command -v "$1" >/dev/null && return
  [[ $EUID == 0 ]] && command -v apt-get >/dev/null || return 1
  say "Installing ${*:2}"
  apt-get update -qq >&2 &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${@:2}" >/dev/null
}

# wasm_cargo COMMAND ARGUMENTS...: cargo for a browser. What it builds holds no local path, and has
# a folder of its own, because this compiler may not be the one that built the rest.
wasm_cargo() (
  need_target "$WASM"
  wasm_flags=(-Ctarget-feature=+simd128 "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo")
  for sources in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
    wasm_flags+=("--remap-path-prefix=$sources=crates")
  done
  wasm_flags+=("--remap-path-prefix=$(rustc --print sysroot)=rust")
  CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${wasm_flags[*]}") \
    cargo "$1" --target "$WASM" --target-dir "${CARGO_TARGET_DIR:-target}/wasm" "${@:2}"
)

# Installs the page's development tools into web/node_modules.
web_tools() (
  need node "Install Node.js 20.19 or later: https://nodejs.org"
  need npm "It comes with Node.js: https://nodejs.org"
  node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2019))' ||
    fail "Node.js $(node --version) is too old. Install 20.19 or later: https://nodejs.org"
  cd web || return
  if ! cmp -s package-lock.json node_modules/.installed.json; then
    say "Installing the page's development tools"
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2
    cp package-lock.json node_modules/.installed.json
  fi
)
