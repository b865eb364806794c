#!/usr/bin/env bash
# Checks formatting, lints and types, of the given files or of all: tools/lint.sh [FILE...]
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

if (($#)); then
    files=("$@")
else
    mapfile -t files < <(git ls-files --cached --others --exclude-standard)
fi
status=0

# Runs a command on those of the files that match a pattern, a batch on each core.
on_files() {
    local pattern=$1 batch=$2
    shift 2
    printf '%s\n' "${files[@]}" | { grep -E "$pattern" || true; } | xargs -r -d '\n' -n "$batch" -P "$(nproc)" "$@" || status=1
}

read -ra cflags <build/cflags || exit
# shellcheck disable=SC2016 # The inner shell expands these.
tidy='set -o pipefail; clang-tidy-22 --quiet "${@:2}" -- $1 2>&1 | { grep -Ev "warnings? generated|Processing file" || true; }'

on_files '\.(c|h|cc)$' 500 clang-format-22 --dry-run -Werror
on_files '\.c$' 8 bash -c "$tidy" tidy "-std=c23 -I. -Ibuild ${cflags[*]}"
on_files '\.cc$' 1 bash -c "$tidy" tidy '-std=c++23 -I.'
on_files '\.[cm]?js$' 5000 node_modules/.bin/eslint --no-warn-ignored --max-warnings 0
on_files '(\.(sh|bash)|^dev|^\.ci/run)$' 500 shellcheck -x
for project in tab/tsconfig.json browser/tsconfig.json; do
    if printf '%s\n' "${files[@]}" | grep -E "^${project%/*}/.*\.js$" >/dev/null; then
        node_modules/.bin/tsc -p "$project" || status=1
    fi
done
node tools/check-folders.mjs || status=1
exit "$status"
