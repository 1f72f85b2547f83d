
home=${HOMES:-/home}/$name
mark="Rackproof rental $RACKPROOF_REFERENCE"
uid=$(id -u "$name" 2>/dev/null || true)
[ -z "$uid" ] || [ "$(getent passwd "$name" | cut -d: -f5)" = "$mark" ] || fail "The user $name is not Rackproof's."
as_tenant() { setpriv --reuid "$uid" --regid "$(id -g "$name")" --clear-groups -- "$@"; }

# Ends every way in and all that runs, and keeps the files.
shut_out() {
  usermod --expiredate 1 "$name"
  if [ -d "$home" ]; then chown root: "$home" && chmod 700 "$home"; fi
  for _ in $(seq 100); do
    loginctl disable-linger "$name" 2>/dev/null || true
    crontab -u "$name" -r 2>/dev/null || true
    pgrep --uid "$uid" --runstates D,R,S,T,t,I >/dev/null || return 0
    as_tenant bash -c 'kill -KILL -1' || true  # all at once, so that none can fork in between
    sleep 0.1
  done
  fail "Processes of $name could not be ended."
}
