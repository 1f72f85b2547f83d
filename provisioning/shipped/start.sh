#!/bin/bash
set -euo pipefail
[ "$(id -u)" = 0 ] || exec sudo --non-interactive --preserve-env -- "$0"
PATH=$PATH:/usr/sbin:/sbin
name=${RACKPROOF_REFERENCE,,}
fail() { echo "$1" >&2; exit 1; }

# One script at a time for a rental, also when an earlier one outlived its job.
mkdir -p -m 700 /run/rackproof
exec 9>"/run/rackproof/$name.lock"
flock 9
