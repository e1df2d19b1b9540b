"""Finding time that grows faster than the input, which a fuzzer's short inputs do not show.

A stretch repeats a piece at one place of a seed. If four times as much takes far more than four
times as long, the stretch is a finding.
"""

import gc
import random
import re
import signal
import time
from typing import NamedTuple

PIECES = (
    *"[](){}<>*_`|#-=~:\"'\\.,;/!&@+^$? \t\n1aAé§",
    *("[a](", "[[", "![", "<a ", "**a ", "`a ", "a_", "a-", "a ", "1 ", "1.", "1,", "\n\n", " \n"),
    *("- ", "> ", "<!--", "://", "a/", "\\\n", "a|", "{a ", "ADR 1 ", "D-1 ", "\n#", "\n- a"),
)
_SIZE = 6_000
_NOTICEABLE = 0.05
_LONGEST = 5
_GROWTH = 9


class Stretch(NamedTuple):
    before: str
    piece: str
    """Each ¤ in it counts up, for the things that must differ to pile up."""
    after: str = ""

    def of(self, size):
        numbers = range(1, size // len(self.piece) + 1)
        if "¤" not in self.piece:
            return (self.before + self.piece * len(numbers) + self.after).encode()
        middle = "".join(self.piece.replace("¤", str(number)) for number in numbers)
        return (self.before + middle + self.after).encode()


class _Overdue(BaseException):
    pass


def _overdue(number, frame):
    raise _Overdue


def cpu_seconds(target, data, most):
    """It stops the target after `most`. Collecting garbage is left out, as mere noise."""
    previous = signal.signal(signal.SIGPROF, _overdue)
    gc.disable()
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, most)
    try:
        target.run(data)
    except _Overdue:
        return most
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
        gc.enable()
    return time.process_time() - start


def runs_away(target, stretch, size=_SIZE):
    """Quadratic time would be 16 times as long. Only what shows three times counts."""
    cpu_seconds(target, stretch.of(100), _LONGEST)  # imports would count against the short run
    for _ in range(3):
        short = cpu_seconds(target, stretch.of(size), _LONGEST)
        if short >= _LONGEST:
            break
        allowed = max(_GROWTH * short, _NOTICEABLE)
        if cpu_seconds(target, stretch.of(4 * size), allowed) < allowed:
            return False
    return True


def stretches(seeds, chance: random.Random):
    """Without end: a stock piece, a few of the seed's own tokens, or a few of its lines."""
    seeds = [seed for seed in seeds if seed]
    weights = [min(len(seed), 1000) for seed in seeds]
    while True:
        (seed,) = chance.choices(seeds, weights)
        way = chance.random()
        parts = seed.splitlines(True) if way < 0.2 else re.findall(r"\w+|\W", seed)
        at = chance.randrange(len(parts) + 1)
        piece = "".join(parts[at : at + chance.randint(1, 6)])
        if way > 0.45 or not piece:
            piece = chance.choice(PIECES)
        elif chance.random() < 0.5:
            piece = re.sub(r"\d+|(?<=\w)\b", "¤", piece, count=1)
        yield Stretch("".join(parts[:at]), piece, "".join(parts[at:]))
