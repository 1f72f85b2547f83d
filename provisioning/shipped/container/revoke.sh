rm -f "$wanted" "$at_boot"
[ -z "$container" ] || engine stop --time 5 "$container"
echo "The container $name is stopped, and its files are kept."
