"""Runs a peer that is written in R. BENCH_RSCRIPT names an Rscript that has quantreg and glmnet."""

import os
import subprocess
import tempfile

import numpy as np

# `call` is timed twice inside R, so neither its start nor its first, cold call counts.
SCRIPT = """
options(warn = -1)
suppressMessages(library({package}))
X <- matrix(readBin("X", "double", {rows} * {cols}), {rows}, byrow = TRUE); y <- readBin("y", "double", {rows})
{before}
seconds <- Inf
for (run in 1:2) seconds <- min(seconds, sum(system.time(fit <- {call})[1:2]))
writeBin(c(seconds, {answer}), "answer")
"""


def run_r(X, y, timed, before="", **parts):
    """The numbers of `answer`, an expression over `fit`, which `call` returns."""
    with tempfile.TemporaryDirectory() as folder:
        X.tofile(f"{folder}/X")
        y.tofile(f"{folder}/y")
        script = SCRIPT.format(rows=X.shape[0], cols=X.shape[1], before=before, **parts)

        def call():
            subprocess.run([os.environ.get("BENCH_RSCRIPT", "Rscript"), "-"], input=script, text=True, cwd=folder, check=True)
            return np.fromfile(f"{folder}/answer")

        return timed(call, reported=lambda answer: answer[0])[1:]
