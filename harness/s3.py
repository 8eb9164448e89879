"""SeaweedFS, as an S3 server on loopback with one bucket."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from guidang_shared.runtime.blobs import FileOutOfReach, MemoryBlob
from guidang_shared.runtime.stores import Store
from harness.servers import ServerProcess, eventually, free_port

_KEY, _SECRET = "test-key", "test-secret"


class S3Server(ServerProcess):
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="s3-")
        identity = {
            "name": "guidang", "actions": ["Admin", "Read", "Write", "List"],
            "credentials": [{"accessKey": _KEY, "secretKey": _SECRET}],
        }  # fmt: skip
        (Path(self._folder.name) / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self._ports = {
            f"{part}.{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("port", "port.grpc")
        }
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": _SECRET,
        }
        # An admin's first upload makes the bucket.
        self.url = "s3://archive/files"
        self.start()

    def start(self) -> None:
        options = {
            "dir": ".", "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3": "true",
            "s3.config": "s3.json", "s3.port.iceberg": 0, "master.telemetry": "false",
            "master.volumeSizeLimitMB": 256, "volume.max": 50, **self._ports,
        }  # fmt: skip
        command = ["weed", "-logtostderr", "server"]
        command += [f"-{name}={value}" for name, value in options.items()]
        log = Path(self._folder.name) / "log.txt"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                command, cwd=self._folder.name, stdout=output, stderr=output
            )
        self.pid = self._process.pid
        with mock.patch.dict(os.environ, self.environment):
            store, probe = Store("s3://archive"), MemoryBlob(b"probe")
            eventually(
                lambda: self._process.poll() is not None or store.put("probe", probe) is None,
                ignoring=(FileOutOfReach,),
            )
        if self._process.poll() is not None:
            raise AssertionError(log.read_text())
