"""Replacing the workers that a Dask cluster object has lost for good, which it does not do itself.

A batch job is lost when its walltime ends. A worker of any cluster is given up if it crashes twice in a row.
"""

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
        if not hasattr(cluster, "worker_spec"):
            return
        # The cluster's own thread may change these while we look.
        jobs = dict(cluster.worker_spec)
        present = {str(worker["name"]) for worker in list(cluster.scheduler_info["workers"].values())}
        self._last_seen = {job: seen for job, seen in self._last_seen.items() if job in jobs}
        for job, spec in jobs.items():
            if any(f"{job}{suffix}" in present for suffix in spec.get("group", [""])):
                self._last_seen[job] = now
        ended = [job for job, seen in self._last_seen.items() if now > seen + self._patience]
        if ended and hasattr(cluster, "job_cls"):
            self._notify(f"{len(ended)} of {len(jobs)} batch jobs have ended; submitting as many new ones.")
            cluster.sync(cluster.scale_down, ended)
            cluster.scale(jobs=len(jobs))
            self._last_seen = {job: seen for job, seen in self._last_seen.items() if job not in ended}
        elif ended:
            cluster.scale(len(jobs))  # The size stays, but what is missing is started.
            self._last_seen |= dict.fromkeys(ended, now)
