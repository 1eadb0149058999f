"""The service as separate processes on throwaway servers, any of which can be killed or frozen."""

import tempfile
from contextlib import ExitStack, contextmanager

from tests.support.servers import Postgres, Redis, free_port, frozen, kill_family
from tests.support.service import Service

APIS = ("api-1", "api-2")
WORKERS = ("clocks", "search")


class Part:
    def __init__(self, service, *arguments, url=None):
        self._service, self._arguments, self.url = service, arguments, url

    def start(self):
        self.process = self._service.spawn(*self._arguments)

    def wait_until_ready(self):
        if self.url:
            self._service.wait_until_ready(self.process, self.url)

    def kill(self):
        kill_family(self.process)


class Cluster:
    def __init__(self, service, postgres, redis):
        self.service, self.postgres, self.redis = service, postgres, redis
        ports = dict(zip(APIS, (service.port, free_port()), strict=True))
        self.own_parts = {
            name: Part(service, "serve", "--processes=1", f"--port={port}", url=f"http://127.0.0.1:{port}")
            for name, port in ports.items()
        }
        self.own_parts |= {kind: Part(service, "worker", kind) for kind in WORKERS}
        self.own_parts["beat"] = Part(service, "beat")
        self.parts = self.own_parts | {"postgres": postgres, "redis": redis}
        self.urls = [self.parts[name].url for name in APIS]

    def start(self, *names):
        for name in names:
            self.parts[name].start()
        for name in self.own_parts.keys() & names:
            self.parts[name].wait_until_ready()

    @contextmanager
    def killed(self, *names):
        for name in names:
            self.parts[name].kill()
        try:
            yield
        finally:
            self.start(*names)

    def frozen(self, *names):
        return frozen(*(self.parts[name].process for name in names))


@contextmanager
def running_cluster():
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres(durable=True)), stack.enter_context(Redis())
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        service = Service(folder, DATABASE_URL=postgres.url(), REDIS_URL=redis.url)
        service.run("prepare").check_returncode()
        cluster = Cluster(service, postgres, redis)
        for part in cluster.own_parts.values():
            part.start()
            stack.callback(part.kill)
        for part in cluster.own_parts.values():
            part.wait_until_ready()
        yield cluster
