"""An OpenSSH server as rented containers have it: not root, no SFTP, its own processes, and a small disk."""

import shlex
import subprocess
import warnings

from tests.support.ssh import OpenSsh

_UNSHARE = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]


class Container(OpenSsh):
    """Where namespaces are not allowed it is a plain login whose files are limited in size, and says so."""

    def __init__(self, folder):
        super().__init__(folder)
        self.real = subprocess.run([*_UNSHARE, "mount", "-t", "tmpfs", "none", self.home]).returncode == 0
        self.before = "" if self.real else "ulimit -f 1024"
        if self.real:
            self.login = "team"
        else:
            warnings.warn("This machine allows no user namespaces: a plain login stands in.", stacklevel=1)

    def launch(self, command):
        if not self.real:
            return super().launch(command)
        passwd, disk = self.folder / "passwd", self.home / ".rackproof"
        passwd.write_text(f"team:none:1000:1000::{self.home}:/bin/sh\n")
        disk.mkdir(exist_ok=True)
        inside = f"""
            mount --bind {passwd} /etc/passwd && mount -t tmpfs -o size=4m none {disk} || exit
            unshare --user --map-user=1000 --map-group=1000 {shlex.join(map(str, command))} &
            exec sleep 3600
        """  # as in many images, process 1 reaps no orphans
        return subprocess.Popen([*_UNSHARE, "sh", "-c", inside])

    def stop(self):
        """Every process in it ends."""
        self._process.kill()
        self._process.wait()
