"""Runs a peer that is written in R. Unless BENCH_RSCRIPT names an Rscript, R is installed from conda-forge on first use."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import scipy.sparse as sp

PACKAGES = ["r-base", "r-glmnet", "r-quantreg", "r-gglasso"]
DENSE = 'matrix(readBin("X", "double", {entries}), {rows}, byrow = TRUE)'
SPARSE = """Matrix::sparseMatrix(j = readBin("indices", "integer", {entries}), p = readBin("indptr", "integer", {rows} + 1),
  x = readBin("X", "double", {entries}), dims = c({rows}, {cols}), index1 = FALSE)"""

# `call` is repeated inside R, so neither its start nor its first, cold call counts.
SCRIPT = """
options(warn = -1)
suppressMessages(library({package}))
X <- {matrix}
y <- readBin("y", "double", {rows})
{before}
times <- c()
while (length(times) < 2 || sum(times) < 0.3) times <- c(times, sum(system.time(fit <- {call}, gcFirst = FALSE)[1:2]))
writeBin(c(min(times), {answer}), "answer")
"""


def rscript():
    if "BENCH_RSCRIPT" in os.environ:
        return os.environ["BENCH_RSCRIPT"]
    prefix = Path(__file__).parents[2] / ".cache/r"
    if not (prefix / "bin/Rscript").exists():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *PACKAGES], check=True)
    return prefix / "bin/Rscript"


def run_r(X, y, timed, before="", **parts):
    """The numbers of `answer`, an expression over `fit`, which `call` returns."""
    with tempfile.TemporaryDirectory() as folder:
        arrays = {"X": X.data, "indices": X.indices, "indptr": X.indptr} if sp.issparse(X) else {"X": X}
        for name, array in (arrays | {"y": y}).items():
            array.tofile(f"{folder}/{name}")
        rows, cols = X.shape
        matrix = (SPARSE if sp.issparse(X) else DENSE).format(rows=rows, cols=cols, entries=X.size)
        script, program = SCRIPT.format(rows=rows, matrix=matrix, before=before, **parts), rscript()

        def call():
            subprocess.run([program, "-"], input=script, text=True, cwd=folder, check=True)
            return np.fromfile(f"{folder}/answer")

        return timed(call, reported=lambda answer: answer[0])[1:]
