
engine() { podman "$@" 9>&-; }
label=rackproof.rental=$RACKPROOF_REFERENCE
container=$(engine ps --all --quiet --filter "label=$label")
at_boot=/etc/systemd/system/rackproof-$name.service  # Podman has no daemon to start it again
wanted=/etc/systemd/system/multi-user.target.wants/${at_boot##*/}
