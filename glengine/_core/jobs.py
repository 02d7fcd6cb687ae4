"""What connections and requests need an app to do for them while it runs."""

from collections.abc import Callable

Job = Callable[[], bool]  # is called again and again, until it returns False


class Jobs:
    def __init__(self) -> None:
        self.each_tick: list[Job] = []  # at its start
        self.while_paused: list[Job] = []  # in each frame
        # For a thread to call, with the seconds so far, while the window holds up the loop.
        self.keepalives: list[Callable[[float], object]] = []
        self.closers: list[Callable[[], object]] = []

    def close(self) -> None:
        while self.closers:
            self.closers.pop()()


def run_jobs(jobs: list[Job]) -> None:
    for job in list(jobs):
        if not job():
            jobs.remove(job)
