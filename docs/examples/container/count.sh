#!/bin/sh
# Counts the words of each text.
set -e
for text in texts/*.txt; do
  wc -w < "$text" > "$RACKPROOF_OUTPUT/$(basename "$text" .txt).count"
done
