"""What the scripts of checks share: running a scenario for each client, and counting what was seen."""

import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from clients import CLIENTS, Client, Failure
from model import Call, Json, Model


class Scenario(ABC):
    def __init__(self, client: Client, tally: Counter[str]) -> None:
        self.client = client
        self.tally = tally

    @abstractmethod
    def steps(self) -> None: ...

    def run(self) -> None:
        try:
            self.steps()
        except (Failure, subprocess.SubprocessError) as error:
            self.report("FAILED", f"stopped: {error}")

    def ask(self, stage: str, script: Callable[[Json], Call | None] = lambda request: None) -> str:
        """Runs a session in which `script` chooses the model's calls, and returns its last request."""
        self.client.model.script = script
        return self.client.ask("hello", stage.replace(" ", ""))

    def kitroute(self, *arguments: str) -> None:
        self.client.run("kitroute", *arguments, "--yes")

    def check(self, claim: str, holds: bool) -> None:
        self.report("seen" if holds else "FAILED", claim)

    def report(self, outcome: str, claim: str) -> None:
        self.tally[outcome] += 1
        print(f"{outcome:8}{self.client.name:10}{claim}", flush=True)


def run_scenarios(scenario: type[Scenario], only: Sequence[type[Client]] = CLIENTS) -> int:
    """Runs `scenario` for the hosts on the command line, or else for all, and returns the exit code."""
    clients = {client.name: client for client in CLIENTS}
    scratch, hosts = Path(sys.argv[1]) / scenario.__name__.lower(), sys.argv[2:] or list(clients)
    if unknown := [host for host in hosts if host not in clients]:
        print(f"unknown host {unknown[0]}; choose from {', '.join(clients)}", file=sys.stderr)
        return 2
    # A client has its own session, so only unwinding stops it when this process is told to end.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tally: Counter[str] = Counter()
    for host in hosts:
        if clients[host] in only:
            with Model() as model:
                scenario(clients[host](scratch, model), tally).run()
                model.shutdown()
    print(f"{tally['seen']} seen, {tally['FAILED']} failed, {tally['skipped']} skipped")
    return 1 if tally["FAILED"] else 0
