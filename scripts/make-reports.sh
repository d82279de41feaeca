#!/bin/sh
# Remakes the published results in reports/, among them the README's chart.
# CORPORA holds the folders top-2019, 2025-07-29 and 2025-08-30: see reports/README.md.
set -eu

if [ $# -ne 1 ]; then
    echo "usage: [ROBOCENSUS=BINARY] $0 CORPORA" >&2
    exit 2
fi
corpora=$(cd "$1" && pwd)
project=$(cd "$(dirname "$0")/.." && pwd)
binary=$(realpath "${ROBOCENSUS:-$project/target/release/robocensus}")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# A report quotes its command, which must not hold this machine's paths.
ln -s "$corpora" corpus

"$binary" import corpus/top-2019 --out top-2019
"$binary" import corpus/2025-07-29 --date 2025-07-29 --out 2025-07-29 --no-effects
"$binary" import corpus/2025-08-30 --date 2025-08-30 --out 2025-08-30
"$binary" diff 2025-07-29 2025-08-30 --out 2025-07-to-08

publish() {
    name=$1
    shift
    target=$project/reports/$name
    rm -rf "$target/tables" "$target/charts"
    mkdir -p "$target"
    (cd "$name" && cp -R report.html report.md tables charts "$@" "$target")
}
publish top-2019 summary.json summary.csv
publish 2025-08-30 summary.json summary.csv
publish 2025-07-to-08 diff.json changes.csv
