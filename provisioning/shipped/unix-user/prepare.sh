# A user for the rental. It sees every GPU of the machine, so this suits whole servers only.
if [ -z "$uid" ]; then
  # Not the lowest free number, which would hand a file that a wipe missed to the next tenant.
  uid=$((50000 + $(cksum <<<"$name" | cut -d' ' -f1) % 10000))
  while getent passwd "$uid" >/dev/null; do uid=$((uid + 1)); done
  # No subordinate ids: what ran under those would escape the wipe.
  useradd --uid "$uid" --user-group --comment "$mark" --home-dir "$home" --create-home --shell /bin/bash \
    --password '*' --no-log-init -K SUB_UID_COUNT=0 -K SUB_GID_COUNT=0 "$name"
fi
for group in ${EXTRA_GROUPS-video render}; do
  if getent group "$group" >/dev/null; then usermod --append --groups "$group" "$name"; fi
done
usermod --expiredate '' "$name"
install -d -m 700 -o "$name" -g "$name" "$home"

# As the tenant, since after a renewal any path in the home may be a link.
as_tenant bash -c 'umask 077 && mkdir -p "$1" && cd "$1" && touch authorized_keys &&
  { grep -qxF "$2" authorized_keys || printf "\n%s\n" "$2" >>authorized_keys; }' - "$home/.ssh" "$RACKPROOF_PORTAL_KEY"

# SETUP_PYTORCH and its like are commands that furnish the home for a preset.
setup=SETUP_${RACKPROOF_PRESET^^}
if [ -n "${!setup-}" ] && [ ! -e "$home/.rackproof-ready" ]; then
  as_tenant env -i -C "$home" HOME="$home" USER="$name" bash -lec "${!setup}" 9>&-
  as_tenant touch "$home/.rackproof-ready"
fi

echo "The user $name is ready."
echo "{\"login\": \"$name\"}" >"$RACKPROOF_ANSWER"
