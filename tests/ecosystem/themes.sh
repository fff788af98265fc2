#!/bin/sh
# Scores `learn` on one repository's conversations: prints each labelled theme with the rank of the first row that has it.
#
#     brain --json learn --all | tests/ecosystem/themes.sh OWNER/NAME
#
# A row has a theme if its text, or at least half of its examples, match the theme's pattern. Only the first 25 count.
set -eu
jq -r --arg repo "$1" --slurpfile themes "$(dirname "$0")/labels/themes.jsonl" '
  .suggestions[:25] as $rows | $themes[] | select(.repo == $repo) | .pattern as $pattern
  | ($rows | map((.text | test($pattern; "i"))
      or 2 * ([.examples[] | select(.text | test($pattern; "i"))] | length) >= (.examples | length)) | index(true)) as $at
  | "\(if $at then $at + 1 else "missed" end)\t\(.theme)"'
