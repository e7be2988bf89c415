"""LIBSVM, as scikit-learn builds it: the linear nu-SVM, or with an RBF kernel the C-SVM, SVR or one class.

`intel` takes Intel's solver.
"""

from importlib import import_module

import numpy as np
from sklearn import svm


def nu_svm(X, y, spec, options, timed):
    model = svm.NuSVC(nu=1 - spec["risk"]["alpha"], kernel="linear", **options)
    timed(lambda: model.fit(X, y))
    # LIBSVM rescales its solution to a margin of 1, while our multipliers add up to 1.
    scale = abs(model.dual_coef_).sum() * spec["regularizer"][0]["weight"]
    return {"w": model.coef_.toarray()[0] / scale, "b": -model.intercept_[0] / scale}


def without_classes(solvers, X, y, spec, options, timed):
    options |= {"gamma": spec["kernel"]["gamma"]}
    w, weight = np.zeros(len(y)), spec["regularizer"][0]["weight"]
    if "loss" in spec:
        model = solvers.SVR(C=1 / (weight * len(y)), epsilon=-spec["risk"]["t"], **options)
    else:
        model = svm.OneClassSVM(nu=1 - spec["risk"]["alpha"], **options)
    timed(lambda: model.fit(X, y))
    w[model.support_] = model.dual_coef_[0]
    return {"w": w, "b": -model.intercept_[0]} if "loss" in spec else {"w": w / (weight * w.sum()), "b": 0}


def fit(X, y, spec, setting, timed):
    options = {"tol": setting["tolerance"], "cache_size": 1000}
    if "kernel" not in spec:
        return nu_svm(X, y, spec, options, timed)
    solvers = import_module("sklearnex.svm") if setting.get("intel") else svm
    if spec["risk"]["type"] != "hinge":
        return without_classes(solvers, X, y, spec, options, timed)
    model = solvers.SVC(C=spec["risk"]["t"] / len(y), gamma=spec["kernel"]["gamma"], **options)
    if setting.get("scoring"):
        model.fit(X, y)
        timed(lambda: model.decision_function(X))
    else:
        timed(lambda: model.fit(X, y))
    w = np.zeros(len(y))
    w[model.support_] = model.dual_coef_[0]
    return {"w": w, "b": -model.intercept_[0]}
