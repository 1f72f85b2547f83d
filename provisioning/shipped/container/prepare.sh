# A container for the rental, with its own SSH server and only its own GPUs.
: "${IMAGE_UBUNTU:=docker.io/library/ubuntu:24.04}" "${IMAGE_PYTORCH:=docker.io/pytorch/pytorch:latest}"
image=IMAGE_${RACKPROOF_PRESET^^}
image=${!image:-$IMAGE_UBUNTU}
port=$((${FIRST_PORT:-2200} + ${RACKPROOF_GPU_NUMBERS%% *}))  # no two rentals have the same first GPU
read -ra options <<<"${OPTIONS---shm-size 16g --pids-limit 65536}"

[ -n "$RACKPROOF_GPU_UUIDS" ] || fail "The unit does not list its GPUs' UUIDs, by which the container gets them."
for uuid in $RACKPROOF_GPU_UUIDS; do options+=(--device "$RACKPROOF_GPU_VENDOR.com/gpu=$uuid"); done

# The server starts as soon as it is set up, also after a restart.
serve='until [ -f /etc/ssh/rackproof.conf ]; do sleep 0.2; done
mkdir -p /run/sshd; exec /usr/sbin/sshd -D -e -f /etc/ssh/rackproof.conf'
if [ -z "$container" ]; then
  container=$(engine create --name "$name" --hostname "$name" --label "$label" --restart on-failure --user root \
    --publish "${LISTEN:-0.0.0.0}:$port:$port" --cap-add SYS_CHROOT --cap-add AUDIT_WRITE \
    --env NVIDIA_VISIBLE_DEVICES=void "${options[@]}" --entrypoint /bin/sh "$image" -c "$serve")
fi
engine start "$container"
mkdir -p "${wanted%/*}"
printf '%s\n' '[Unit]' 'Wants=network-online.target' 'After=network-online.target' \
  '[Service]' 'Type=oneshot' 'RemainAfterExit=yes' "ExecStart=$(command -v podman) start $container" >"$at_boot"
ln -sf "$at_boot" "$wanted"

engine exec --interactive --env RACKPROOF_PORTAL_KEY "$container" /bin/sh -es "$port" <<'INSIDE'
if [ ! -x /usr/sbin/sshd ] || [ ! -x /usr/bin/python3 ]; then
  apt-get update -qq </dev/null
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends openssh-server python3 </dev/null
fi
mkdir -p /etc/ssh /etc/profile.d
[ -f /etc/profile.d/image.sh ] || export -p | grep -E ' (PATH|LD_LIBRARY_PATH)=' >/etc/profile.d/image.sh
umask 077
mkdir -p /root/.ssh
grep -sqxF "$RACKPROOF_PORTAL_KEY" /root/.ssh/authorized_keys ||
  printf '\n%s\n' "$RACKPROOF_PORTAL_KEY" >>/root/.ssh/authorized_keys
# A key that came with the image would be every tenant's.
[ -f /etc/ssh/rackproof_key ] || ssh-keygen -q -t ed25519 -N '' -C '' -f /etc/ssh/rackproof_key </dev/null
printf '%s\n' "Port $1" "HostKey /etc/ssh/rackproof_key" "PermitRootLogin prohibit-password" \
  "PasswordAuthentication no" "KbdInteractiveAuthentication no" "Subsystem sftp internal-sftp" >/etc/ssh/rackproof.new
mv /etc/ssh/rackproof.new /etc/ssh/rackproof.conf
INSIDE

read -r kind key _ < <(engine exec "$container" cat /etc/ssh/rackproof_key.pub)
[[ $kind$key =~ ^[[:alnum:]+/=-]+$ ]] || fail "The container's host key cannot be read."
echo "The container $name is ready on port $port, from $image."
echo "{\"login\": \"root\", \"port\": $port, \"host_key\": \"$kind $key\", \"python\": \"/usr/bin/python3\"}" >"$RACKPROOF_ANSWER"
