rm -f "$wanted" "$at_boot"
[ -z "$container" ] || engine stop --time 0 "$container"
[ -z "$container" ] || engine rm --force --volumes "$container"
echo "The container $name and its files are gone."
