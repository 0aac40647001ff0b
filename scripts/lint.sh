#!/usr/bin/env bash
# Checks the format of the named files, or of all, and lints them.  Needs the compile commands of build/check.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($#)); then
    files=$(printf '%s\n' "$@")
else
    files=$(find include examples src spark lab bench tests scripts packaging cmake .ci eslint.config.js -type f)
fi
matching() { grep -E "$1" <<<"$files" || true; }

matching '\.[ch]$' | xargs -r clang-format --dry-run -Werror
matching '\.(sh|bash|bats)$|^\.ci/run$|^spark/fogbell-spark$|/(postinst|prerm|postrm)$' | xargs -r shellcheck -x
matching '\.c$' | xargs -r -n 4 -P "$(nproc)" clang-tidy --quiet -p build/check 2> >(grep -v 'warnings\? generated' >&2)

mapfile -t javascript < <(matching '\.js$')
if ((${#javascript[@]})); then
    scripts/npm.sh
    npx eslint --max-warnings 0 "${javascript[@]}"
    for project in tsconfig.json src/report/tsconfig.*.json; do npx tsc --project "$project"; done
fi

mapfile -t python < <(matching '\.py$')
((${#python[@]})) || exit 0
matching '\.py$' | { grep -vE '^(tests/|spark/|bench/spark)' || true; } |
    xargs -r mypy --strict --ignore-missing-imports --cache-dir build/mypy-cache
# Debian has neither ruff nor Spark, whose types the package is checked against.  CI must not go without them.
if command -v micromamba >/dev/null || [[ -n ${CI:-} ]]; then
    if [[ $(matching '^(spark/|bench/spark)') ]]; then
        scripts/conda.sh spark
        build/spark/bin/mypy --config-file spark/pyproject.toml --cache-dir build/mypy-spark-cache spark bench/spark.py
    fi
    scripts/conda.sh ruff
    build/ruff/bin/ruff check --quiet "${python[@]}"
    build/ruff/bin/ruff format --quiet --diff "${python[@]}"
else
    echo "Skipped ruff, and mypy for spark/: installing them needs micromamba." >&2
fi
