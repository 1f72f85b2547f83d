#!/bin/sh
# Qualify a change on the rented host. If it earns a pass, accept the run and keep its signed record.
#
#   qualify.sh MANIFEST [FOLDER]      results go to FOLDER (default: qualification)
#
# Needs the `rackproof` command, RACKPROOF_URL, RACKPROOF_ORDER, and in RACKPROOF_TOKEN a token of the acceptance
# owner. Optional: RACKPROOF_ENVIRONMENT; QUALIFY_TIMEOUT (default: 2h); QUALIFY_KEY, the portal's public key as you
# saved it earlier. Exits as `rackproof watch` does: 0 only for a pass.
set -eu

manifest=${1:?usage: qualify.sh MANIFEST [FOLDER]}
results=${2:-qualification}
mkdir -p "$results"
# An earlier job's pass must not be taken for this one's.
for name in junit.xml run.json record.json record.pdf; do rm -f "$results/$name"; done

run=$(rackproof start "$manifest")

# A job that is aborted or runs out of time frees the host for the next one.
cancel() { rackproof cancel "$run" --retry-for 20s || true; }
trap 'kill "${watcher:-}" 2>/dev/null || true; cancel; exit 130' INT TERM

# In the background, since a shell handles no signal while a command is in the foreground.
rackproof watch "$run" --junit "$results/junit.xml" --timeout "${QUALIFY_TIMEOUT:-2h}" --require-rollback-check &
watcher=$!
status=0
wait "$watcher" || status=$?
trap - INT TERM

if [ "$status" -eq 5 ]; then cancel; fi
rackproof watch "$run" --json --quiet --timeout 0 --retry-for 20s >"$results/run.json" || true
if [ "$status" -ne 0 ]; then exit "$status"; fi

rackproof accept "$run" --reason "Every required check passed in CI, for $manifest."
rackproof record "$run" --output "$results/record.json"
rackproof record "$run" --output "$results/record.pdf"
if [ -z "${QUALIFY_KEY:-}" ]; then
  QUALIFY_KEY=$results/signing-key.pem
  rackproof signing-key --run "$run" --output "$QUALIFY_KEY"
fi
rackproof verify "$results/record.json" --key "$QUALIFY_KEY"

echo "Qualified. The reference has not changed: its switch owner decides, with"
echo "  rackproof adopt $run --task TASK --reason REASON"
