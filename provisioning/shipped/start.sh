#!/bin/bash
set -euo pipefail
# Rackproof cannot stop what runs as root, so that keeps the time limit itself.
[ "$(id -u)" = 0 ] || exec sudo --non-interactive --preserve-env timeout --kill-after 2 "$RACKPROOF_SECONDS" "$0"
PATH=$PATH:/usr/sbin:/sbin
name=${RACKPROOF_REFERENCE,,}
fail() { echo "$1" >&2; exit 1; }

# One script at a time for a rental, also when an earlier one outlived its job.
mkdir -p -m 700 /run/rackproof
exec 9>"/run/rackproof/$name.lock"
flock --wait 60 9 || fail "An earlier script for this rental is still running."
