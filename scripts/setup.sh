# shellcheck shell=bash
# Set-up shared by scripts/run, scripts/test and .ci/run. Source it from the repository's root.
# Every step looks before it acts, so a second run installs nothing and needs no network.

BUILD_PACKAGES=(build-essential pkg-config ca-certificates libwebkit2gtk-4.1-dev libayatana-appindicator3-dev librsvg2-dev)
DEMO_PACKAGES=(dovecot-imapd openssl dbus-x11 gnome-keyring libglib2.0-bin)
TEST_PACKAGES=(curl webkit2gtk-driver xvfb xauth xdotool x11-utils openbox libsecret-tools python3-dbus python3-gi python3-venv imagemagick fonts-dejavu-core fonts-noto-cjk)

# The MCP conformance suite needs 22, and the demo runs TypeScript directly, which came with 22.18.
NODE_MAJOR=22
NODE_MINOR=18

# The Python environment of tests/sign-in-mail.
SIGN_IN_MAIL=$PWD/.cache/sign-in-mail

# Cyrus and Courier conflict with Dovecot's package, so they are unpacked here and not installed.
MAIL_SERVERS=$PWD/.cache/mail-servers

say() {
  printf '==> [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*" >&2
}

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

is_debian() {
  has apt-get && has dpkg-query
}

# What a system without apt needs before scripts/run can build the app.
prerequisites() {
  local node="Node.js $NODE_MAJOR.$NODE_MINOR or later"
  case $(uname -s) in
    Darwin) echo "On macOS, install Rust, $node, and Apple's tools (xcode-select --install)." ;;
    MINGW* | MSYS* | CYGWIN*) echo "On Windows, install Rust (MSVC), $node, Visual Studio's C++ build tools, and WebView2." ;;
    *) echo "Install Rust, $node, and this system's equivalents of: ${BUILD_PACKAGES[*]}." ;;
  esac
}

require_debian() {
  is_debian || fail "$1 needs Debian or Ubuntu, since it starts that system's Dovecot and D-Bus." \
    "Here, scripts/run starts the app, and after that 'cargo test --workspace' runs the Rust tests." "$(prerequisites)"
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "sudo is missing. Run this as root, then try again:" "  $*"
  fi
}

is_installed() {
  # Newer releases rename some packages, and list the old name under Provides.
  dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides} \n' |
    grep '^installed ' | tr ',' ' ' | grep -F " $1 " >/dev/null
}

install_packages() {
  local package missing=() had_dovecot=false
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if is_installed dovecot-core; then had_dovecot=true; fi

  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  if ! $had_dovecot && is_installed dovecot-core; then disable_system_dovecot; fi
}

# Installing Dovecot starts it as a mail server on every interface. Only its programs are wanted.
disable_system_dovecot() {
  say "Switching off the Dovecot service that was just installed"
  if [[ -d /run/systemd/system ]]; then
    as_root systemctl disable --now dovecot.service dovecot.socket
  else
    as_root invoke-rc.d dovecot stop
    as_root update-rc.d dovecot disable
  fi
}

require_rust() {
  has cargo || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  has cargo || fail "Rust is missing. Install it from https://rustup.rs and try again."
}

node_is_recent() {
  has node && has npm || return 1
  local major minor
  IFS=. read -r major minor _ <<<"$(node --print process.versions.node)"
  ((major > NODE_MAJOR || (major == NODE_MAJOR && minor >= NODE_MINOR)))
}

# Puts a recent Node.js on PATH. If the system's is too old, one goes in .cache and the system's stays as it is.
provide_node() {
  node_is_recent && return
  local dir=$PWD/.cache/node
  PATH=$dir/bin:$dir/node_modules/.bin:$PATH
  node_is_recent && return

  say "Installing Node.js $NODE_MAJOR in .cache/node"
  rm -rf "$dir"
  hash -r
  if has micromamba; then
    micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge \
      "nodejs>=$NODE_MAJOR.$NODE_MINOR,<$((NODE_MAJOR + 1))"
  else
    if ! has npm; then
      is_debian || fail "$(prerequisites)"
      install_packages npm
    fi
    # npm's package "node" holds the official build, and even an old npm can fetch it.
    mkdir -p "$dir"
    npm install --prefix "$dir" --no-audit --no-fund "node@^$NODE_MAJOR.$NODE_MINOR" npm@11
  fi
  hash -r
  node_is_recent || fail "Node.js could not be installed." "$(prerequisites)"
}

install_node_modules() {
  local stamp=$1/node_modules/.installed-lock.json
  cmp -s "$1/package-lock.json" "$stamp" && return
  say "Installing the npm packages of $1/"
  (cd "$1" && npm ci --no-audit --no-fund)
  cp "$1/package-lock.json" "$stamp"
}

# Packages that ship their sign-in mail in many languages. The secrets filter is measured on it.
install_sign_in_mail() {
  local keycloak=@keycloakify/email-native@260007.0.0 lists=tests/sign-in-mail wanted
  wanted=$(cat "$lists"/requirements*.txt && echo "$keycloak")
  [[ -f $SIGN_IN_MAIL/installed && $(<"$SIGN_IN_MAIL/installed") == "$wanted" ]] && return
  say "Installing translated sign-in mail in .cache"
  python3 -m venv --clear "$SIGN_IN_MAIL"
  "$SIGN_IN_MAIL/bin/pip" install --quiet --no-compile --no-deps --requirement "$lists/requirements.txt"
  "$SIGN_IN_MAIL/bin/pip" install --quiet --no-compile --requirement "$lists/requirements-lint.txt"
  npm install --prefix "$SIGN_IN_MAIL" --ignore-scripts --no-audit --no-fund "$keycloak"
  echo "$wanted" >"$SIGN_IN_MAIL/installed"
}

# The real assistants that tests/assistants runs, from their makers. Each main package only picks one of these builds,
# and would bring in several. Together they take 0.9 GB.
install_assistants() {
  local dir=$PWD/.cache/assistants arch variant='' packages
  arch=$(node --print process.arch)
  # OpenCode's plain x64 build needs AVX2.
  if [[ $arch == x64 ]]; then variant=-baseline; fi
  packages=(
    "claude@npm:@anthropic-ai/claude-code-linux-$arch@2.1.358"
    "codex@npm:@openai/codex@0.177.4-linux-$arch"
    "opencode@npm:opencode-linux-$arch$variant@1.19.5"
  )
  [[ -f $dir/installed && $(<"$dir/installed") == "${packages[*]}" ]] && return
  say "Installing Claude Code, Codex and OpenCode in .cache"
  mkdir -p "$dir"
  npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund "${packages[@]}"
  echo "${packages[*]}" >"$dir/installed"
}

# Cargo embeds ui/dist, so this comes before any cargo command.
build_ui() {
  install_node_modules ui
  # Writing the same files again would make cargo rebuild the app.
  if [[ -f ui/dist/index.html && -z $(find ui icons -mindepth 1 \( -name node_modules -o -name dist \) -prune -o -newer ui/dist/index.html -print) ]]; then
    return
  fi
  say "Building the window"
  (cd ui && npm run --silent build)
}

# The tests run the real English model. Postern checks it against the checksums in crates/meaning/src/published.rs.
provide_model() {
  local file dir=.cache/models/english
  local url=${HF_ENDPOINT:-https://huggingface.co}/intfloat/e5-small-v2/resolve/ffb93f3bd4047442299a41ebb6fa998a38507c52
  for file in config.json tokenizer.json model.safetensors; do
    [[ -f $dir/$file ]] && continue
    say "Fetching the English model's $file into $dir"
    curl --fail --silent --show-error --location --create-dirs --output "$dir/$file.part" "$url/$file"
    mv "$dir/$file.part" "$dir/$file"
  done
}

# Whether both servers are there, with every library that this system lacks.
mail_servers_work() {
  local programs=("$MAIL_SERVERS"/usr/{lib/cyrus/bin/master,lib/cyrus/bin/imapd,sbin/saslpasswd2,bin/imapd}) libraries
  libraries=$(LD_LIBRARY_PATH=$MAIL_SERVERS/libraries ldd "${programs[@]}" 2>&1) && [[ $libraries != *"not found"* ]]
}

# apt gets lists of its own, so this needs no root and changes nothing on the system.
provide_mail_servers() {
  mail_servers_work && return
  say "Unpacking Cyrus and Courier in .cache/mail-servers"
  local work=$MAIL_SERVERS.part packages=(cyrus-imapd cyrus-common sasl2-bin courier-imap) server package
  local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o Debug::NoLocking=true
    -o "APT::Sandbox::User=$(id -un)")
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,archives/partial,root/libraries}
  "${apt[@]}" update
  # Libraries have other names in each release, so apt is asked which of them an installation would add.
  for server in cyrus-imapd courier-imap sasl2-bin; do
    mapfile -t -O "${#packages[@]}" packages < <(LC_ALL=C "${apt[@]}" install --simulate --no-install-recommends "$server" |
      awk '$1 == "Inst" && $2 ~ /^(lib|gamin$|courier-authlib$)/ && $2 !~ /^libclamav/ && $3 !~ /^\[/ { print $2 }')
  done
  (cd "$work/archives" && "${apt[@]}" download "${packages[@]}")
  for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$work/root"
  done
  rm -rf "$work/root/usr/share"
  find "$work/root" -path '*/sasl2' -prune -o -path "$work/root/libraries" -prune -o -name 'lib*.so*' \
    -exec mv --target-directory "$work/root/libraries" {} +
  chmod -R a+rX "$work/root"
  rm -rf "$MAIL_SERVERS"
  mv "$work/root" "$MAIL_SERVERS"
  rm -rf "$work"
  mail_servers_work || fail "Cyrus or Courier lacks a library. See ldd on the programs in $MAIL_SERVERS."
}

# Takes any packages that are needed beyond those of the build.
set_up_build() {
  require_rust
  if is_debian; then
    install_packages "${BUILD_PACKAGES[@]}" "$@"
  else
    say "Nothing is installed for you on this system. $(prerequisites)"
  fi
  provide_node
  build_ui
}

set_up_demo() {
  require_debian "The demo"
  set_up_build "${DEMO_PACKAGES[@]}"
  install_node_modules tests
}

# Enough for the main job in the real window. A release runs that on Ubuntu 22.04, whose Python is too old for the rest.
set_up_window_tests() {
  require_debian "Testing"
  set_up_build "${DEMO_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "$@"
  install_node_modules tests
}

# Takes any packages that are needed beyond those of the tests.
set_up_tests() {
  set_up_window_tests "$@"
  install_sign_in_mail
  provide_mail_servers
  install_assistants
  provide_model
}
