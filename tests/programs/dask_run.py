"""Prints the result of a run on a local Dask cluster, and then that of a serial run.

Each file in the folder that it is given kills one worker.
"""

import sys
from functools import partial
from pathlib import Path

from mortal_fitness import fitness


def loopback_only(event, arguments):
    if event in ("socket.connect", "socket.bind") and isinstance(arguments[1], tuple):
        assert arguments[1][0] in ("127.0.0.1", "::1"), arguments


sys.addaudithook(loopback_only)
import distributed  # noqa: E402

import glengine as ge  # noqa: E402

distributed.comm.inproc.global_manager._ip = "127.0.0.1"  # or it looks for an outside route

if __name__ == "__main__":
    options = {"bounds": [(-3, 3)] * 2, "population": 50, "generations": 4, "seed": 2}
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    mortal = partial(fitness, tokens=Path(sys.argv[1]))
    with distributed.LocalCluster(n_workers=2, **local) as cluster, cluster.get_client() as client:
        spread = ge.ai.minimize(lambda x: mortal(x), executor=client.get_executor(), **options)
    for result in (spread, ge.ai.minimize(fitness, **options)):
        print(result.x.tolist(), result.history.tolist())
