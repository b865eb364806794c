#!/usr/bin/env bash
# Builds and runs the libFuzzer targets in tests/fuzz, for `./dev fuzz`. Corpora, logs and findings stay in build/fuzz.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/setup.sh
source "$root/tools/setup.sh"
dir=$root/build/fuzz

known=$(basename -s .c "$root"/tests/fuzz/*.c | paste -s -d ' ')
seconds=600
targets=()
while (($#)); do
    if [[ $1 == --seconds ]]; then
        [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || fail "--seconds takes a whole number above 0"
        seconds=$2
        shift
    else
        [[ " $known " == *" $1 "* ]] || fail "unknown fuzz target '$1': use any of $known"
        targets+=("$1")
    fi
    shift
done
((${#targets[@]})) || read -ra targets <<<"$known"

build() {
    need_packages "${build_packages[@]}" clang-22 libclang-rt-22-dev llvm-22
    need_quickjs debug
    if [[ ! -f $dir/Makefile ]]; then
        say "building the fuzz targets"
        [[ -x $root/configure ]] || (cd "$root" && quietly autoreconf -i)
        mkdir -p "$dir"
        (cd "$dir" && quietly ../../configure --enable-debug '--with-sanitizer=address,undefined' CC=clang-22 \
            'CFLAGS=-O1 -g1 -ffunction-sections -fsanitize=fuzzer-no-link' \
            "PKG_CONFIG_PATH=$(quickjs_prefix debug)/lib/pkgconfig")
    fi
    quietly make -C "$dir" -j"$(nproc)" -f Makefile -f "$root/tests/fuzz/fuzz.mk" "${targets[@]/#/fuzz-}"
}

fuzz() {
    local log=$dir/$1.log
    node "$root/tests/fuzz/seed.mjs" "$1" "$dir/corpus/$1" "$dir/$1.dict"
    if G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=print_stacktrace=1 "$dir/fuzz-$1" "$dir/corpus/$1" \
        -dict="$dir/$1.dict" -max_total_time="$seconds" -max_len=4096 -timeout=20 -artifact_prefix="$dir/$1-" &>"$log"; then
        echo "$1: $(grep '^Done' "$log")"
    else
        tail -n 80 "$log" >&2
        fail "$1: found a fault; see $log"
    fi
}

build
for target in "${targets[@]}"; do
    fuzz "$target"
done
