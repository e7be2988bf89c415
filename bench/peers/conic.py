"""Clarabel or ECOS. CVXPY builds the model, and only the solver's own time counts."""

import cvxpy as cp
import numpy as np
from scipy.spatial.distance import cdist

TOLERANCES = {"CLARABEL": ("tol_gap_abs", "tol_gap_rel", "tol_feas"), "ECOS": ("abstol", "reltol", "feastol")}
OWN_TIME = {"CLARABEL": lambda raw: raw.solve_time, "ECOS": lambda raw: raw["info"]["timing"]["runtime"]}


def risk_model(risk, L):
    m, c = L.size, cp.Variable()
    if risk["type"] == "hinge":
        return risk["t"] * cp.sum(cp.pos(L + 1)) / m, []
    if risk["type"] == "cvar":
        return c + cp.sum(cp.pos(L - c)) / (m * (1 - risk["alpha"])), []
    if risk["type"] == "logSumExp":
        return c + (cp.sum(cp.exp(risk["t"] * (L - c))) / m - 1) / risk["t"], []
    if risk["type"] == "meanSemiDev":
        return c + risk["t"] * cp.norm2(cp.pos(L - c)) / np.sqrt(m), [c == cp.sum(L) / m]
    z, u, theta, eta = cp.Variable(m, nonneg=True), cp.Variable(m), cp.Variable(), cp.Variable(nonneg=True)
    rules = [z >= (L - c) / (1 - risk["of"]["alpha"]), cp.ExpCone(z - theta, eta * np.ones(m), u)]
    return c + theta + eta * (risk["over"]["radius"] - 1) + cp.sum(u) / m, rules


def norm_model(norm, x):
    tau = norm.get("tau", 0)
    return cp.norm2(x) if norm["type"] == "l2" else (1 - tau) * cp.norm1(x) + tau * cp.norm_inf(x) if tau else cp.norm1(x)


def kernel_factor(X, kernel):
    """F with K = F Fᵀ, without the eigenvalues that are rounding, and the map from its weights to the rows' coefficients."""
    seen = X[:, kernel.get("columns", slice(None))]
    values, vectors = np.linalg.eigh(np.exp(-kernel["gamma"] * cdist(seen, seen, "sqeuclidean")))
    kept = values > 1e-10 * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept]), vectors[:, kept] / np.sqrt(values[kept])


def score_model(X, spec):
    """The scores, the vector that the norm measures, what ties it to the weights, and a function that reads w."""
    if "kernels" not in spec:
        w = cp.Variable(X.shape[1])
        return X @ w, w, [], lambda: w.value
    parts = [(*factor, cp.Variable(factor[0].shape[1])) for factor in (kernel_factor(X, one) for one in spec["kernels"])]
    lengths = cp.Variable(len(parts))
    rules = [cp.norm2(u) <= lengths[j] for j, (_, _, u) in enumerate(parts)]
    return sum(F @ u for F, _, u in parts), lengths, rules, lambda: np.concatenate([back @ u.value for _, back, u in parts])


def fit(X, y, spec, setting, timed):
    solver, (term,) = setting["solver"], spec["regularizer"]
    (scores, w, rules, weights), b = score_model(X, spec), cp.Variable()
    if "loss" in spec:
        # With the scores as variables, each pair takes two entries and not a row of differences.
        s, (negatives, positives) = cp.Variable(len(y)), np.meshgrid(np.flatnonzero(y < 0), np.flatnonzero(y > 0))
        L, rules = s[negatives.ravel()] - s[positives.ravel()], [*rules, s == scores, b == 0]
    else:
        L = cp.multiply(y, b - scores)
    value, own = risk_model(spec["risk"], L)
    for rule in spec.get("constraints", []):
        bounded = w @ rule["coefficients"] if rule["type"] == "linear" else risk_model(rule["risk"], L[np.flatnonzero(rule["rows"])])[0]
        rules += [bounded <= rule["max"]] + ([bounded >= rule["min"]] if "min" in rule else [])
    if term["type"] == "ball":
        rules.append(norm_model(term["norm"], w) <= term["radius"])
    else:
        value += term["weight"] / 2 * (cp.sum_squares(w) if term["norm"]["type"] == "l2" else norm_model(term["norm"], w) ** 2)
    problem = cp.Problem(cp.Minimize(value), own + rules)
    options = dict.fromkeys(TOLERANCES[solver], setting["tolerance"])
    data, chain, inverse = problem.get_problem_data(solver, solver_opts=options)
    raw = timed(lambda: chain.solve_via_data(problem, data, solver_opts=options), OWN_TIME[solver])
    try:
        problem.unpack_results(raw, chain, inverse)
    except cp.SolverError:
        return None
    return None if w.value is None else {"w": weights(), "b": float(b.value)}
