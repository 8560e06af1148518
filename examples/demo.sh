#!/usr/bin/env bash
# Trains on the weather example, corrects its test sentences, and scores them before and after.
set -euo pipefail
data=$(dirname "$0")/weather
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

postedit train "$data/train.tsv" --dev "$data/dev.tsv" -o "$work/model"
postedit correct "$data/raw.txt" -m "$work/model" -o "$work/output.txt"
echo
paste "$data/raw.txt" "$work/output.txt" |
    awk -F '\t' '$1 != $2 && shown++ < 8 { print "heard:     " $1 "\ncorrected: " $2 "\n" }'
postedit score "$work/output.txt" "$data/corrected.txt" --baseline "$data/raw.txt"
