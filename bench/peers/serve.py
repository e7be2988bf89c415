"""Answers each line of JSON on standard input: runs a peer, or has the referee score a classifier.

An adapter is a module here with `fit(X, y, spec, setting, timed)`. It returns the classifier that the referee takes, or
None if the peer failed, and wraps the call that counts in `timed`.
"""

import functools
import importlib
import importlib.metadata
import json
import os
import signal
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import referee

PACKAGES = {"scikit-learn", "scikit-learn-intelex", "cvxpy", "clarabel", "ecos", "highspy", "pandas", "numpy"}
REPEAT_SECONDS = 0.3


@functools.lru_cache(1)
def load(path, rows, cols):
    y, values = (np.fromfile(Path(path, name)) for name in ("y", "values"))
    if not Path(path, "indptr").exists():
        return values.reshape(rows, cols), y
    indices, indptr = (np.fromfile(Path(path, name), np.int32) for name in ("indices", "indptr"))
    return sp.csr_matrix((values, indices, indptr), (rows, cols)), y


def race(adapter, X, y, request):
    """The quickest of a few runs. The timer's signal ends this process when one passes the cap."""
    clock, timer = (time.thread_time, signal.ITIMER_PROF) if request["cpu"] else (time.perf_counter, signal.ITIMER_REAL)
    times = []

    def timed(call, own_time=None, reported=None):
        """`own_time` reads the wall time that a general solver reports for itself, and `reported` that of another process."""
        # Another process also starts up and repeats its call, and would run on if this one were ended.
        signal.setitimer(timer, 0 if reported else request["cap"])
        start, wall = clock(), time.perf_counter()
        result = call()
        seconds, wall = clock() - start, time.perf_counter() - wall
        signal.setitimer(timer, 0)
        share = min(1, own_time(result) / wall) if own_time else 1
        times.append(reported(result) if reported else seconds * share)
        return result

    began = time.perf_counter()
    while not times or time.perf_counter() - began < REPEAT_SECONDS:
        model = adapter.fit(X, y, request["spec"], request["setting"], timed)
    return {"seconds": min(times), "objective": model and referee.objective(X, y, request["spec"], model)}


def in_child(work, cap):
    """Native code cannot be interrupted, so each run gets a process."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writer, json.dumps(work()).encode())
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        text = pipe.read()
    if -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (signal.SIGPROF, signal.SIGALRM):
        return {"seconds": cap, "capped": True}
    return json.loads(text)


def main():
    warnings.simplefilter("ignore")
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Some peers print.
    found = {f"{d.name} {d.version}" for d in importlib.metadata.distributions() if d.name.replace("_", "-") in PACKAGES}
    for line in sys.stdin:
        request = json.loads(line)
        X, y = load(**request["data"])
        if "model" in request:
            answer = {"objective": referee.objective(X, y, request["spec"], request["model"])}
        else:
            adapter = importlib.import_module(request["adapter"])
            answer = in_child(lambda: race(adapter, X, y, request), request["cap"])
        print(json.dumps(answer | {"versions": ", ".join(sorted(found))}), file=answers, flush=True)


main()
