"""How fast the main features are beside other tools, and what the commands take on large inputs.

Run it on a quiet machine.
"""

from benchmarks.speed.commands import time_and_memory
from benchmarks.speed.peers import beside_peers
from musiclib.evidence import Comparison


def run() -> list[Comparison]:
    return [beside_peers(), time_and_memory()]
