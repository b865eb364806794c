# shellcheck shell=bash disable=SC2034,SC2154 # ./dev reads the package lists, and sets $root.
# Installs what ./dev needs on Debian 12: system packages, QuickJS-ng and npm packages.

build_packages=(
    make libc6-dev autoconf automake pkg-config dpkg-dev debian-archive-keyring python3
    ca-certificates libglib2.0-dev libevent-dev libcurl4-openssl-dev libicu-dev libpsl-dev
    libcairo2-dev libharfbuzz-dev libfreetype-dev libfontconfig-dev libpng-dev libjpeg62-turbo-dev
    libwebp-dev libgif-dev libexpat1-dev libwslay-dev libseccomp-dev fonts-liberation fonts-dejavu-core tzdata
)
test_packages=(libgtest-dev openssl haproxy chromium-headless-shell fonts-noto-cjk fonts-noto-color-emoji)
lint_packages=(clang-format-22 clang-tidy-22 git shellcheck)
bench_packages=(chromium-headless-shell)

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tabloop

say() { echo "dev: $*" >&2; }

fail() {
    say "$*"
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        fail "failed: $*"
    }
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

need_packages() {
    local missing
    mapfile -t missing < <(comm -23 <(printf '%s\n' "$@" | sort -u) \
        <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null | sed -n 's/^installed //p' | sort -u))
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    quietly as_root apt-get update
    quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# Debian 12's own compiler, CMake and Node are too old, so these are the user's to install.
need_version() {
    local name=$1 wanted=$2 found
    shift 2
    found=$("$@" 2>/dev/null | grep -oE -m 1 '[0-9]+(\.[0-9]+)+') || fail "$1 is missing: install $name $wanted or later"
    printf '%s\n' "$wanted" "$found" | sort -VC || fail "$1 is version $found: install $name $wanted or later"
}

need_npm_packages() {
    cmp -s "$root/package-lock.json" "$root/node_modules/.installed" && return
    need_version Node.js 26 node --version
    say "installing npm packages"
    (cd "$root" && quietly npm ci --no-audit --no-fund)
    cp "$root/package-lock.json" "$root/node_modules/.installed"
}

# Debian 12 has no QuickJS-ng. A private source list fetches it without touching the system's apt set-up.
need_quickjs_source() {
    [[ -d $cache/quickjs-source ]] && return
    local scratch=$cache/apt mirror
    rm -rf "$scratch"
    mkdir -p "$scratch/lists/partial" "$scratch/cache"
    # shellcheck disable=SC2016 # apt expands the field itself.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk '$2 ~ /^(bookworm|trixie|stable|oldstable)$/ && !found++ { print $1 }')
    [[ $mirror ]] || fail "apt knows no Debian mirror to fetch QuickJS-ng from"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie-backports main" \
        >"$scratch/sources.list"
    local apt=(apt-get -o "Dir::Etc::sourcelist=$scratch/sources.list" -o Dir::Etc::sourceparts=/dev/null
        -o "Dir::State::lists=$scratch/lists" -o "Dir::Cache=$scratch/cache")
    (cd "$scratch" && quietly "${apt[@]}" update && quietly "${apt[@]}" source quickjs-ng)
    mv "$scratch"/quickjs-ng-*/ "$cache/quickjs-source"
    rm -rf "$scratch"
}

# Other variants get an engine with assertions, which finds a leaked JSValue when its runtime is freed.
quickjs_prefix() {
    case $1 in
    release) echo "$cache/quickjs-release" ;;
    asan) echo "$cache/quickjs-asan" ;;
    *) echo "$cache/quickjs-checked" ;;
    esac
}

need_quickjs() {
    local prefix flags='-O2 -g1' fixes=$root/tools/quickjs-fixes.sed
    prefix=$(quickjs_prefix "$1")
    cmp -s "$fixes" "$prefix/.fixes" && return
    # The engine is one huge file, in which the compiler's usual limits on inlining leave even the allocator as calls.
    [[ $1 == release ]] && flags='-O3 -g1 -DNDEBUG -fno-gcse -fno-crossjumping'
    [[ $1 == release ]] && flags+=' --param inline-unit-growth=300 --param max-inline-insns-auto=80'
    [[ $1 == asan ]] && flags='-O1 -g1 -fsanitize=address'
    need_version GCC 16 gcc -dumpfullversion
    need_version CMake 4.4 cmake --version
    say "building QuickJS-ng"
    need_quickjs_source
    rm -rf "$prefix"
    mkdir -p "$prefix"
    cp -r "$cache/quickjs-source" "$prefix/source"
    sed -i -f "$fixes" "$prefix/source/quickjs.c"
    quietly cmake -S "$prefix/source" -B "$prefix/build" -DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=$flags" \
        "-DCMAKE_INSTALL_PREFIX=$prefix" -DCMAKE_INSTALL_LIBDIR=lib
    quietly cmake --build "$prefix/build" --parallel "$(nproc)" --target qjs
    install -D -m 644 -t "$prefix/include" "$cache/quickjs-source/quickjs.h"
    install -D -m 644 -t "$prefix/lib" "$prefix/build/libqjs.a"
    install -D -m 644 -t "$prefix/lib/pkgconfig" "$prefix/build/qjs.pc"
    rm -rf "$prefix/build" "$prefix/source"
    cp "$fixes" "$prefix/.fixes"
}
