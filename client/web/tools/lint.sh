#!/bin/sh
# Usage: lint.sh --check|--write [PATH...]. Paths are relative to the repository, whose scripts are all taken by default.
set -e
mode=$1
shift
cd "$(dirname "$0")/../../.."
[ $# -gt 0 ] || set -- .
[ "$mode" = --check ] || fix=--fix
prettier "$mode" --log-level warn --ignore-unknown "$@"
eslint --config client/web/tools/eslint.config.js --max-warnings 0 --no-warn-ignored --no-error-on-unmatched-pattern $fix "$@"
