"""Reads {data, spec} on each line, and writes CVXPY's status and point. It is written from the manual's formulas alone."""

import json
import sys
import warnings

import cvxpy as cp
import numpy as np


class NotModelled(Exception):
    pass


def largest_sum(a, count):
    cut = cp.Variable(nonneg=True)
    return count * cut + cp.sum(cp.pos(a - cut))


def norm(spec, w):
    a, d = cp.abs(w), w.size
    kappa, tau = d * (1 - spec.get("alpha", 0)), spec.get("tau", 0)
    return {
        "l1": lambda: cp.sum(a),
        "l2": lambda: cp.norm2(w),
        "linf": lambda: cp.max(a),
        "lp": lambda: cp.pnorm(w, spec["p"]),
        "cvar": lambda: largest_sum(a, kappa),
        "dualCvar": lambda: cp.maximum(cp.sum(a) / kappa, cp.max(a)),
        "deltoidal": lambda: (1 - tau) * cp.sum(a) + tau * cp.max(a),
        "dualDeltoidal": lambda: cp.max(cp.hstack([largest_sum(a, k) / ((1 - tau) * k + tau) for k in range(1, d + 1)])),
    }[spec["type"]]()


def row_losses(spec, y, s):
    kind = spec["type"]
    if kind.startswith("multiclass"):
        own = np.eye(s.shape[1])[y.astype(int)]
        mine = cp.sum(cp.multiply(own, s), axis=1)
        if kind == "multiclassLogLoss":
            return cp.log_sum_exp(s, axis=1) - mine
        return cp.hstack([cp.max(s[i, np.flatnonzero(own[i] == 0)]) for i in range(len(y))]) - mine
    s = s[:, 0]
    return {
        "margin": lambda: -cp.multiply(y, s),
        "logLoss": lambda: cp.logistic(-cp.multiply(y, s)),
        "absoluteError": lambda: cp.abs(y - s),
        "pinball": lambda: cp.maximum(spec["tau"] * (y - s), (spec["tau"] - 1) * (y - s)),
        "squaredError": lambda: cp.square(y - s) / 2,
        "huberError": lambda: cp.huber(y - s, spec["delta"]) / 2,
        "poisson": lambda: cp.exp(s) - cp.multiply(y, s) + y * np.log(np.maximum(y, 1e-300)) - y,
    }[kind]()


class Model:
    def __init__(self):
        self.rules = []

    def above(self, value):
        bound = cp.Variable(value.shape)
        self.rules.append(bound >= value)
        return bound

    def largest_mean(self, over, values, p):
        """The supremum of E values over a set, by its dual (Ben-Tal and others, 2013)."""
        if over.get("constraints") or over["type"] == "distance":
            raise NotModelled
        if over["type"] == "simplex":
            return cp.max(values)
        if "probabilities" in over:
            return cp.max(np.array(over["probabilities"]) @ values)
        level, price = cp.Variable(), cp.Variable(nonneg=True)
        u, prices = self.above(values) - level, price * np.ones(len(p))
        if over["phi"] == "totalVariation":
            self.rules.append(u <= price)
            conjugates = cp.maximum(u, -price)
        elif over["phi"] == "burg":
            conjugates = cp.rel_entr(prices, prices - u)
        elif over["phi"] == "kl":
            bound = cp.Variable(len(p))
            self.rules.append(cp.ExpCone(u, prices, bound))
            conjugates = bound - price
        elif over["phi"] == "chi2":
            conjugates = cp.hstack([cp.quad_over_lin(cp.pos(one + 2 * price), 4 * price) for one in u]) - price
        else:
            conjugates = cp.hstack([cp.quad_over_lin(price, price - one) for one in u]) - price
        return level + over["radius"] * price + p @ conjugates

    def as_mean(self, spec, losses):
        """The risk as the least c + E values, or None."""
        t, c = spec.get("t"), cp.Variable()
        return {
            "mean": lambda: (0, losses),
            "hinge": lambda: (0, t * cp.pos(losses + 1)),
            "squaredHinge": lambda: (0, t / 2 * cp.square(cp.pos(losses + 1))),
            "leastSquares": lambda: (0, t / 2 * cp.square(losses + 1)),
            "logistic": lambda: (0, cp.logistic(losses / t)),
            "sumExp": lambda: (0, cp.exp(t * losses) / t),
            "aboveTarget": lambda: (0, cp.pos(losses + t)),
            "cvar": lambda: (c, cp.pos(losses - c) / (1 - spec["alpha"])),
            "logSumExp": lambda: (c, (cp.exp(t * (losses - c)) - 1) / t),
            "meanVariance": lambda: (0, losses + t / 2 * cp.square(losses - c)),
        }.get(spec["type"], lambda: None)()

    def risk(self, spec, losses, p):
        if found := self.as_mean(spec, losses):
            return found[0] + p @ found[1]
        kind, t, mean, c = spec["type"], spec.get("t"), p @ losses, cp.Variable()
        part = lambda inner: self.risk(inner, losses, p)
        if kind in ("meanStdDev", "meanAbsDev", "meanMedianDev", "meanGini"):
            return mean + t * part({"type": kind[4].lower() + kind[5:]})
        if kind == "worstCase" and spec["over"]["type"] == "scenarios":
            return cp.max(cp.hstack([self.risk(spec["of"], losses, np.array(own)) for own in spec["over"]["probabilities"]]))
        if kind == "worstCase":
            shift, values = self.as_mean(spec["of"], losses)
            return shift + self.largest_mean(spec["over"], values, p)
        if kind == "huber":
            inner = cp.Variable(len(p))
            rest = losses - c - inner
            return p @ (cp.square(inner) / 2 + cp.maximum(spec["l"] * rest, spec["r"] * rest))
        return {
            "max": lambda: cp.max(losses),
            "mixedCvar": lambda: sum(w * part({"type": "cvar", "alpha": a}) for a, w in zip(spec["alphas"], spec["weights"])),
            "variance": lambda: p @ cp.square(losses - c),
            "stdDev": lambda: cp.norm2(cp.multiply(np.sqrt(p), losses - c)),
            "absDev": lambda: p @ cp.abs(losses - mean),
            "medianDev": lambda: p @ cp.abs(losses - c),
            "gini": lambda: p @ cp.abs(losses[:, None] - losses[None, :]) @ p / 2,
            "meanSemiDev": lambda: mean + t * cp.pnorm(cp.multiply(p ** (1 / spec["k"]), cp.pos(losses - mean)), spec["k"]),
            "oce": lambda: c + self.risk(spec["of"], losses - c, p),
            "sum": lambda: sum((one["weight"] * part(one["risk"]) for one in spec["terms"] if one["weight"]), cp.Constant(0)),
            "maxOf": lambda: cp.max(cp.hstack([part(one) for one in spec["risks"]])),
            "envelope": lambda: self.largest_mean(spec["set"], losses, p),
        }[kind]()


def solve(data, spec):
    x, y = np.array(data["x"], float), np.array(data["y"], float)
    weights = np.array(data.get("weights", np.ones(len(y))), float)
    if not weights.all():
        raise NotModelled
    loss = spec.get("loss", {"type": "margin"})
    outputs = int(y.max()) + 1 if loss["type"].startswith("multiclass") else 1
    w, b, model = cp.Variable(outputs * x.shape[1]), cp.Variable((1, outputs)), Model()
    scores = x @ cp.reshape(w, (x.shape[1], outputs), order="F") - np.ones((len(y), 1)) @ b
    losses = row_losses(loss, y, scores + np.array(data.get("offset", np.zeros(len(y))))[:, None])
    if loss["type"] != "margin":
        losses = model.above(losses)
    cost = model.risk(spec["risk"], losses, weights / weights.sum())
    for term in spec["regularizer"]:
        length = model.above(norm(term["norm"], w))
        if term["type"] == "ball":
            model.rules.append(length <= term["radius"])
        else:
            cost += term["weight"] * (length if term["type"] == "penalty" else cp.square(length) / 2)
    if spec.get("intercept") is False:
        model.rules.append(b == 0)
    if spec.get("nonnegative") or "signs" in spec:
        model.rules.append(cp.multiply(np.array(spec.get("signs", 1)), w) >= 0)
    for rule in spec.get("constraints", []):
        if rule["type"] == "linear":
            value = np.array(rule["coefficients"]) @ w
        else:
            masses = weights * rule["rows"]
            value = model.risk(rule["risk"], losses, masses / masses.sum())
        model.rules += [value <= rule["max"]] if "max" in rule else []
        model.rules += [value >= rule["min"]] if "min" in rule else []
    problem = cp.Problem(cp.Minimize(cost), model.rules)
    problem.solve(solver=cp.CLARABEL)
    point = lambda variable: np.zeros(variable.size).tolist() if variable.value is None else variable.value.ravel().tolist()
    return {"status": problem.status.split("_")[0], "w": point(w), "b": point(b)}


warnings.simplefilter("ignore")
for line in sys.stdin:
    try:
        answer = solve(**json.loads(line))
    except NotModelled:
        answer = {"status": "not modelled"}
    except cp.SolverError:
        answer = {"status": "failed"}
    print(json.dumps(answer), flush=True)
