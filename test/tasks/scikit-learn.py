"""Writes test/fixtures/scikit-learn.json: the known models, by scikit-learn, on the first rows of the synthetic tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from sklearn import linear_model, svm

FIXTURES = Path(__file__).parent.parent / "fixtures"
ROWS = 8
RBF = {"kernel": "rbf", "gamma": 0.2}
EXACT = {"tol": 1e-10, "max_iter": 10**7}
cases = []


def table(name):
    frame = pd.read_csv(FIXTURES / f"data/task_{name}.csv")
    return frame.drop(columns="label").to_numpy(float), frame["label"].to_numpy()


def case(model, data, options, output="predict", of=lambda model, X: model.predict(X), **fitting):
    X, y = table(data)
    model.fit(X, fitting.pop("y", y), **fitting)
    name = f"{type(model).__name__} {json.dumps(options)}"
    cases.append({"name": name, "data": data, "options": options, output: np.round(of(model, X[:ROWS]), 9).tolist()})


m = len(table("amounts")[1])
for kernel in ({"kernel": "linear"}, RBF):
    ours = RBF if kernel is RBF else {}
    case(svm.SVR(C=2, epsilon=0.3, tol=1e-9, **kernel), "amounts", {"preset": "svr", "c": 2, "epsilon": 0.3} | ours)
    case(svm.NuSVR(C=2, nu=0.37, tol=1e-9, **kernel), "amounts", {"preset": "nu-svr", "c": 2, "nu": 0.37} | ours)
L1 = {"norm": {"type": "l1"}}
case(linear_model.Ridge(alpha=5), "amounts", {"preset": "ridge", "c": 0.2})
case(linear_model.Lasso(alpha=1 / (0.05 * m), **EXACT), "amounts", {"preset": "ridge", "c": 0.05} | L1)
case(linear_model.QuantileRegressor(quantile=0.83, alpha=1 / (0.5 * m)), "amounts", {"quantile": 0.83, "c": 0.5} | L1)

counts = table("counts")[1]
poisson = lambda mass: linear_model.PoissonRegressor(alpha=1 / (0.1 * mass), solver="newton-cholesky", **EXACT)
case(poisson(len(counts)), "counts", {"preset": "poisson", "c": 0.1})
# An exposure is the same as the rate for a label, weighted by the exposure.
years = 1 + np.arange(len(counts)) % 4
rates = lambda model, X: model.predict(X) * years[:ROWS]
case(poisson(years.sum()), "counts", {"exposure": "years", "c": 0.1}, of=rates, y=counts / years, sample_weight=years)

joint = {"multiclass": "joint", "c": 0.5}
multinomial = linear_model.LogisticRegression(C=0.5, solver="newton-cholesky", **EXACT)
case(multinomial, "classes", {"preset": "logistic"} | joint, "probabilities", lambda model, X: model.predict_proba(X).T)
# LIBLINEAR would penalise an intercept.
crammer_singer = svm.LinearSVC(C=0.5, multi_class="crammer_singer", fit_intercept=False, **EXACT)
scores = lambda model, X: model.decision_function(X).T
case(crammer_singer, "classes", {"preset": "c-svm", "intercept": False} | joint, "scores", scores)

# Its scores are nu·m times ours, and higher for a usual row.
unusual = lambda model, X: -model.score_samples(X) / model.dual_coef_.sum()
case(svm.OneClassSVM(nu=0.2, tol=1e-9, **RBF), "one_class", {"preset": "one-class", "nu": 0.2} | RBF, "unshifted", unusual)

lines = ",\n".join(map(json.dumps, cases))
(FIXTURES / "scikit-learn.json").write_text(f'{{"version": "{sklearn.__version__}", "cases": [\n{lines}\n]}}\n')
