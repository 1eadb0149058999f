"""A recipe run on this machine. Only its addresses are changed, each to a free port on loopback."""

import json
import shutil
import ssl
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from tests.deploy.recipes import DEPLOY
from tests.support.needs import need
from tests.support.servers import free_port, kill_family, outside_environment, wait_until
from tests.support.service import Service


def caddy_config(environment):
    caddy = need(shutil.which("caddy"), "Caddy")
    command = [caddy, "adapt", "--config", DEPLOY / "Caddyfile"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def proxies_in(node):
    """The `reverse_proxy` handlers of a configuration."""
    if isinstance(node, dict) and node.get("handler") == "reverse_proxy":
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from proxies_in(child)


class Caddy:
    """The real Caddyfile, on a free port. For localhost, Caddy signs the certificate itself."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url, self.address = f"https://localhost:{self.port}", f"127.0.0.1:{self.port}"

    def configure(self, *upstreams):
        environment = {"DOMINOES_PUBLIC_URL": self.url, "DOMINOES_UPSTREAMS": " ".join(upstreams)}
        config = json.loads(caddy_config(environment))
        (server,) = config["apps"]["http"]["servers"].values()
        server.update(listen=[self.address], automatic_https={"disable_redirects": True})
        (self.folder / "caddy.json").write_text(json.dumps(config | {"admin": {"disabled": True}}))

    def start(self):
        with (self.folder / "caddy.log").open("ab") as log:
            self.process = subprocess.Popen(
                [shutil.which("caddy"), "run", "--config", self.folder / "caddy.json"],
                env={"HOME": self.folder / "home"},
                stdout=log,
                stderr=log,
            )
        wait_until(self._answers, what="Caddy")
        return self

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "caddy.log").read_text()
        with suppress(OSError, httpx.TransportError), self.client() as client:
            return client.get("/livez")

    def client(self, address="127.0.0.1", key=None):
        root = self.folder / "home/.local/share/caddy/pki/authorities/local/root.crt"
        transport = httpx.HTTPTransport(verify=ssl.create_default_context(cafile=root), local_address=address)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, transport=transport, headers=headers, timeout=90)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        kill_family(self.process)


class Site:
    def __init__(self, recipe, folder, postgres, redis):
        self.folder, self.database_url = folder, postgres.new_database()
        self.service = Service(folder, command=[Path(sys.executable).with_name("dominoes-service")])
        self.proxy = Caddy(folder)
        self.url, self.client = self.proxy.url, self.proxy.client
        api, proxy = f"127.0.0.1:{self.service.port}", self.proxy.address
        self._swaps = {
            "https://dominoes.example.org": self.url,
            **dict.fromkeys(("@postgres:5432", "@127.0.0.1:5432"), f"@127.0.0.1:{postgres.port}"),
            f"{postgres.port}/dominoes": f"{postgres.port}/{self.database_url.rpartition('/')[2]}",
            **dict.fromkeys(("//redis:6379", "//127.0.0.1:6379"), f"//127.0.0.1:{redis.port}"),
            **dict.fromkeys(("proxy:443", "127.0.0.1:443"), proxy),
            **dict.fromkeys(("api:8000", "127.0.0.1:8000"), api),
        }
        own_address = {"0.0.0.0": "127.0.0.1", "8000": str(self.service.port)}
        self.commands = {
            name: [own_address.get(word, word) for word in command]
            for name, command in recipe.commands.items()
        }
        self.service.environment = outside_environment() | self._here(recipe.environment)
        assert f":{postgres.port}/" in self.service.environment["DATABASE_URL"]
        assert self.service.environment["REDIS_URL"] == redis.url
        assert self.service.environment["DOMINOES_PROXY_ADDRESS"] == proxy
        assert self._here(recipe.proxy_environment)["DOMINOES_PUBLIC_URL"] == self.url
        adapted = json.loads(caddy_config(recipe.proxy_environment))
        (balanced,) = [handler for handler in proxies_in(adapted) if "health_checks" in handler]
        assert self._here(balanced["upstreams"]) == [{"dial": api}]
        self.proxy.configure(api)
        self.processes = {}

    def _here(self, node):
        text = json.dumps(node)
        for theirs, ours in self._swaps.items():
            text = text.replace(theirs, ours)
        return json.loads(text)

    @contextmanager
    def running(self):
        with ExitStack() as stack:
            stack.callback(lambda: [kill_family(process) for process in self.processes.values()])
            stack.enter_context(self.proxy)
            prepared = self.service.run(*self.commands["prepare"])
            assert (prepared.returncode, prepared.stdout, prepared.stderr) == (0, "", ""), prepared
            yield self

    def start(self):
        """Those of its processes that are not running."""
        for name, command in list(self.commands.items())[1:]:
            if name not in self.processes or self.processes[name].poll() is not None:
                self.processes[name] = self.service.spawn(*command)
        self.service.wait_until_ready(self.processes["api"], self.service.url)
        with self.client() as client:
            wait_until(lambda: client.get("/api/v1/variants").is_success, what="the proxy to let the API in")
