"""The objective of a spec at a classifier, from the definitions. It scores both sides of every race."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp, xlogy


def norm(spec, w):
    if spec["type"] == "grouped":
        return norm(spec["outer"], np.sqrt(np.bincount(spec["groups"], w * w)))
    a = np.sort(np.abs(w))[::-1]
    return {
        "l1": lambda: a.sum(),
        "l2": lambda: np.sqrt(a @ a),
        "cvar": lambda: a @ np.clip(len(a) * (1 - spec["alpha"]) - np.arange(len(a)), 0, 1),
        "deltoidal": lambda: (1 - spec["tau"]) * a.sum() + spec["tau"] * a[0],
    }[spec["type"]]()


def cvar(alpha, L):
    count = len(L) * (1 - alpha)
    return np.sort(L)[::-1] @ np.clip(count - np.arange(len(L)), 0, 1) / count


def cvar_over_kl(alpha, radius, L):
    """min over c and eta > 0 of c + eta * (radius + ln E exp((L - c)+ / ((1 - alpha) eta)))"""

    def least(f, low, high):
        return minimize_scalar(f, bounds=(low, high), method="bounded", options={"xatol": 1e-12}).fun

    def at(c):
        z = np.maximum(L - c, 0) / (1 - alpha)
        return c + least(lambda u: np.exp(u) * (radius + logsumexp(z / np.exp(u)) - np.log(len(z))), -20, 20)

    return least(at, L.min(), L.max())


def risk(spec, L):
    t = spec.get("t")
    return {
        "mean": lambda: L.mean(),
        "aboveTarget": lambda: np.maximum(L + t, 0).mean(),
        "hinge": lambda: t * np.maximum(L + 1, 0).mean(),
        "squaredHinge": lambda: t / 2 * (np.maximum(L + 1, 0) ** 2).mean(),
        "logistic": lambda: np.logaddexp(0, L / t).mean(),
        "cvar": lambda: cvar(spec["alpha"], L),
        "logSumExp": lambda: (logsumexp(t * L) - np.log(len(L))) / t,
        "meanSemiDev": lambda: L.mean() + t * (np.maximum(L - L.mean(), 0) ** spec["k"]).mean() ** (1 / spec["k"]),
        "worstCase": lambda: cvar_over_kl(spec["of"]["alpha"], spec["over"]["radius"], L),
    }[spec["type"]]()


def losses(spec, y, s):
    return {
        "margin": lambda: -y * s,
        "pairwiseMargin": lambda: np.subtract.outer(s[y < 0], s[y > 0]).ravel(),
        "absoluteError": lambda: np.abs(y - s),
        "pinball": lambda: (y - s) * (spec["tau"] - (y < s)),
        "squaredError": lambda: (y - s) ** 2 / 2,
        "poisson": lambda: np.exp(s) - y * s + xlogy(y, y) - y,
        "multiclassLogLoss": lambda: logsumexp(s, axis=1) - s[np.arange(len(y)), y.astype(int)],
    }[spec["type"]]()


def rbf_scores(X, w, gamma):
    used, squares = np.flatnonzero(w), (X * X).sum(1)
    rows = X[used].T
    blocks = np.array_split(np.arange(len(X)), 20)
    return np.concatenate([np.exp(gamma * (2 * X[k] @ rows - squares[k, None] - squares[used])) @ w[used] for k in blocks])


def scores_and_size(X, spec, term, w, b):
    if "kernels" in spec:
        lists = w.reshape(len(spec["kernels"]), -1)
        parts = [rbf_scores(X[:, one.get("columns", slice(None))], own, one["gamma"]) for one, own in zip(spec["kernels"], lists)]
        return sum(parts), norm(term["norm"], np.sqrt(np.abs((lists * parts).sum(1))))
    if "kernel" in spec:
        scores = rbf_scores(X, w, spec["kernel"]["gamma"])
        return scores, np.sqrt(w @ scores)
    return X @ w.reshape(*b.shape, -1).T, norm(term["norm"], w)


def meets(rule, w, L):
    value = w @ rule["coefficients"] if rule["type"] == "linear" else risk(rule["risk"], L[np.flatnonzero(rule["rows"])])
    return rule.get("min", -np.inf) - 1e-6 <= value <= rule.get("max", np.inf) + 1e-6


def objective(X, y, spec, model):
    """With a kernel, w holds the signed coefficient of each row. A point outside its ball is first scaled onto it."""
    w, b = np.asarray(model["w"], float), np.asarray(model["b"])
    (term,) = spec.get("regularizer", [{"type": "penalty", "norm": {"type": "l2"}, "weight": 0}])
    scores, size = scores_and_size(X, spec, term, w, b)
    shrink = max(1, size / term["radius"]) if term["type"] == "ball" else 1
    L = losses(spec.get("loss", {"type": "margin"}), y, (scores - b) / shrink)
    if not all(meets(rule, w, L) for rule in spec.get("constraints", [])):
        return None
    value = risk(spec["risk"], L)
    if term["type"] != "ball":
        value += term["weight"] * (size if term["type"] == "penalty" else size**2 / 2)
    return float(value) if np.isfinite(value) else None
