"""Replacing the batch jobs of a dask-jobqueue cluster when their walltime ends, which it does not do itself."""

import time
from collections.abc import Callable
from typing import Any

import dask


class Renewal:
    """A job counts as ended once it has had workers, and has then been without any for a while."""

    def __init__(self, cluster: Any, notify: Callable[[str], None]) -> None:
        self._cluster, self._notify = cluster, notify
        self._last_seen: dict[str, float] = {}
        # Dask's own allowance for a worker that is only restarting.
        self._patience = dask.utils.parse_timedelta(dask.config.get("distributed.deploy.lost-worker-timeout"))

    def renew(self) -> None:
        cluster, now = self._cluster, time.monotonic()
        if not hasattr(cluster, "job_cls"):
            return
        # The cluster's own thread may change these while we look.
        jobs = dict(cluster.worker_spec)
        present = {worker["name"] for worker in list(cluster.scheduler_info["workers"].values())}
        self._last_seen = {job: seen for job, seen in self._last_seen.items() if job in jobs}
        for job, spec in jobs.items():
            if any(f"{job}{suffix}" in present for suffix in spec.get("group", [""])):
                self._last_seen[job] = now
        if ended := [job for job, seen in self._last_seen.items() if now > seen + self._patience]:
            self._notify(f"{len(ended)} of {len(jobs)} batch jobs have ended; submitting as many new ones.")
            cluster.sync(cluster.scale_down, ended)
            cluster.scale(jobs=len(jobs))
            for job in ended:
                del self._last_seen[job]
