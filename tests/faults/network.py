"""OpenSSH hosts in network namespaces, cabled to one switch. The machine's own network is left as it is."""

import socketserver
import subprocess
import threading
import warnings
from contextlib import ExitStack
from uuid import uuid4

from tests.remote.proxy import Proxy
from tests.support.programs import need
from tests.support.ssh import OpenSsh


class _Inside(OpenSsh):
    def __init__(self, folder, enter, address):
        super().__init__(folder, f"ListenAddress {address}:22")
        self.enter = enter

    def launch(self, command):
        return subprocess.Popen([*self.enter, *command])

    def answers(self):
        log = self.folder / "sshd.log"
        return log.exists() and "port 22." in log.read_text()


class _Jump(_Inside):
    """Accepts on loopback, and as inetd does gives each connection to an sshd, which runs on the switch."""

    def start(self):
        self.settings = "AllowTcpForwarding local"
        command, children = [*self.enter, *self.configure(), "-i"], []
        self.children = children

        class Connection(socketserver.BaseRequestHandler):
            def handle(self):
                children.append(child := subprocess.Popen(command, stdin=self.request, stdout=self.request))
                child.wait()

        self.listener = socketserver.ThreadingTCPServer(("127.0.0.1", self.port), Connection)
        self.listener.daemon_threads = True
        threading.Thread(target=self.listener.serve_forever, daemon=True).start()

    def stop(self):
        self.listener.shutdown()
        self.listener.server_close()
        for child in self.children:
            child.kill()


class Network(ExitStack):
    """Where namespaces are not allowed, its hosts are on loopback and a cut only stalls SSH. It says so."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.name, self.proxies = folder, f"rackproof-{uuid4().hex[:8]}", {}

    def __enter__(self):
        self.real = subprocess.run([need("ip"), "netns", "add", self.name], capture_output=True).returncode == 0
        self.interface = "eth0" if self.real else "lo"
        if not self.real:
            warnings.warn("This machine allows no network namespaces: loopback stands in.", stacklevel=1)
            return self
        self.callback(self._ip, f"netns delete {self.name}")
        self._ip(f"-n {self.name} link add name switch type bridge")
        self._raise(self.name, "switch", "192.0.2.254")
        self.jump = self.enter_context(_Jump(self.folder / "jump", self._enter(self.name), ""))
        return self

    def _ip(self, words):
        subprocess.run([need("ip"), *words.split()], check=True)

    def _enter(self, namespace):
        return [need("ip"), "netns", "exec", namespace]

    def _raise(self, namespace, interface, address):
        for words in (f"address add {address}/24 dev {interface}", f"link set {interface} up", "link set lo up"):
            self._ip(f"-n {namespace} {words}")

    def add_host(self, provider, number):
        """Its server, and its record in the portal."""
        folder, namespace, address = self.folder / f"host-{number}", f"{self.name}-{number}", f"192.0.2.{number + 1}"
        if not self.real:
            server = self.enter_context(OpenSsh(folder))
            self.proxies[number] = self.enter_context(Proxy(server.port))
            return server, provider.add_host(server, port=self.proxies[number].port)
        self._ip(f"netns add {namespace}")
        self.callback(self._ip, f"netns delete {namespace}")
        self._ip(f"-n {self.name} link add name port{number} type veth peer name eth0 netns {namespace}")
        self._ip(f"-n {self.name} link set port{number} master switch up")
        self._raise(namespace, "eth0", address)
        server = self.enter_context(_Inside(folder, self._enter(namespace), address))
        way_in = {f"jump_{name}": getattr(self.jump, name) for name in ("port", "login", "host_key")}
        host = provider.add_host(server, address=address, port=22, jump_address="127.0.0.1", **way_in)
        self.jump.authorize(host["public_key"])
        return server, host

    def cut(self, number):
        if self.real:
            self._ip(f"-n {self.name} link set port{number} down")
        else:
            self.proxies[number].stall()

    def mend(self, number):
        if self.real:
            self._ip(f"-n {self.name} link set port{number} up")
