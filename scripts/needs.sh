# shellcheck shell=bash
# Functions that install what the other scripts need, if it is missing. Tools are kept outside the checkout.

tools=${LUSTRA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lustra}

has() { command -v "$1" >/dev/null; }

# Installs Debian packages. On other systems they are left to the user.
need_packages() {
  has apt-get || return 0
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
  { has cc && has c++; } || need_packages g++
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has cargo && return
  need_packages curl ca-certificates
  curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

# Makes the Python environment $tools/python-$1 with the packages that follow.
need_python() {
  local own=$tools/python-$1
  shift
  [[ -f $own/packages && $(<"$own/packages") == "$*" ]] && return
  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
  python3 -m venv "$own"
  "$own/bin/pip" install --quiet --disable-pip-version-check "$@"
  echo "$*" >"$own/packages"
}

# What the Python package's tests and its type checker import.
need_python_tests() {
  need_python tests maturin==1.17.1 pytest mypy==2.5.0 numpy pillow trimesh psutil pycolmap webdataset==1.0.2 'ray[data]==2.61.0'
}

# Software drivers for Vulkan and GL.
need_mesa() {
  need_packages libvulkan1 mesa-vulkan-drivers libegl1 libegl-mesa0 libgl1-mesa-dri
  # Without it Mesa complains on every start.
  export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$tools}
}

# Sets `target_path` to a PATH under which cargo builds for the target $1: rustup's toolchain, else conda-forge's.
need_target() {
  local target=$1 own=$tools/cross-rust verb=create
  target_path=$PATH
  [[ -d $(rustc --print target-libdir --target "$target") ]] && return
  if [[ ! -d $own/lib/rustlib/$target ]]; then
    has rustup && rustup target add "$target" 2>/dev/null && return
    has micromamba || { echo "error: Rust's $target target is needed, from rustup or micromamba" >&2; return 1; }
    [[ -d $own/conda-meta ]] && verb=install
    micromamba $verb -q -y -p "$own" -c conda-forge rust=1.96.0 "rust-std-$target=1.96.0"
  fi
  # shellcheck disable=SC2034
  target_path=$own/bin:$PATH
}

# X11 and Wayland displays with no screen, the programs that work a mouse, keys and a clipboard, and what winit loads.
need_displays() {
  need_packages weston xvfb xdotool xclip libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
}

# The linter, type checker and browser driver of the viewer's web folder, whose node_modules becomes a link to them.
need_web_tools() {
  local web=crates/lustra-viewer/web own
  has npm || need_packages nodejs npm
  own=$tools/node-$(cksum <$web/package-lock.json | cut -d' ' -f1)
  if [[ ! -f $own/node_modules/.package-lock.json ]]; then
    mkdir -p "$own"
    cp $web/package.json $web/package-lock.json "$own"
    npm ci --prefix "$own" --ignore-scripts --no-audit --no-fund --silent
  fi
  ln -sfn "$own/node_modules" $web/node_modules
}

# Runs cargo for a browser. ufbx is C: clang compiles it, and WASI's library gives it memory and arithmetic.
cargo_for_wasm() {
  local libc=${WASI_LIBC:-/usr/lib/wasm32-wasi}
  { has clang && has llvm-ar && [[ -d $libc ]]; } || need_packages clang llvm wasi-libc
  PATH=$target_path AR_wasm32_unknown_unknown=llvm-ar \
    CFLAGS_wasm32_unknown_unknown="--target=wasm32-wasi -DUFBX_NO_STDIO -DNDEBUG" WASI_LIBC=$libc \
    cargo "$@" --locked --target wasm32-unknown-unknown --target-dir "${CARGO_TARGET_DIR:-target}/wasm"
}

# Makes the viewer's site in the folder $3 from the WebAssembly in the folder $2, with the program lustra-site at $1.
make_site() {
  mkdir -p "$3"
  cp crates/lustra-viewer/web/site/* "$3"
  "$1" font "$3/text.ttf"
  "$1" bind "$2/lustra_viewer.wasm" viewer "$3"
  "$1" bind "$2/lustra_importers.wasm" importers "$3"
  "$1" bind "$2/lustra_refiner.wasm" refiner "$3"
}

need_chromium() {
  [[ -n ${CHROMIUM:-} ]] || has chromium || need_packages chromium
}
