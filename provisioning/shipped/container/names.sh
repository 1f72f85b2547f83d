
engine() { "${ENGINE:-podman}" "$@" 9>&-; }
label=rackproof.rental=$RACKPROOF_REFERENCE
container=$(engine ps --all --quiet --filter "label=$label")
