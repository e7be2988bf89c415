"""Clarabel or ECOS in a deltoidal ball. CVXPY builds the model, and only the solver's own time counts."""

import cvxpy as cp
import numpy as np

TOLERANCES = {"CLARABEL": ("tol_gap_abs", "tol_gap_rel", "tol_feas"), "ECOS": ("abstol", "reltol", "feastol")}
OWN_TIME = {"CLARABEL": lambda raw: raw.solve_time, "ECOS": lambda raw: raw["info"]["timing"]["runtime"]}


def risk_model(risk, L):
    m, c = L.size, cp.Variable()
    if risk["type"] == "logSumExp":
        return c + (cp.sum(cp.exp(risk["t"] * (L - c))) / m - 1) / risk["t"], []
    if risk["type"] == "meanSemiDev":
        return c + risk["t"] * cp.norm2(cp.pos(L - c)) / np.sqrt(m), [c == cp.sum(L) / m]
    z, u, theta, eta = cp.Variable(m, nonneg=True), cp.Variable(m), cp.Variable(), cp.Variable(nonneg=True)
    rules = [z >= (L - c) / (1 - risk["of"]["alpha"]), cp.ExpCone(z - theta, eta * np.ones(m), u)]
    return c + theta + eta * (risk["over"]["radius"] - 1) + cp.sum(u) / m, rules


def fit(X, y, spec, setting, timed):
    solver, (ball,) = setting["solver"], spec["regularizer"]
    w, b, tau = cp.Variable(X.shape[1]), cp.Variable(), ball["norm"]["tau"]
    value, rules = risk_model(spec["risk"], y * b - (y[:, None] * X) @ w)
    problem = cp.Problem(cp.Minimize(value), [*rules, (1 - tau) * cp.norm1(w) + tau * cp.norm_inf(w) <= ball["radius"]])
    options = dict.fromkeys(TOLERANCES[solver], setting["tolerance"])
    data, chain, inverse = problem.get_problem_data(solver, solver_opts=options)
    raw = timed(lambda: chain.solve_via_data(problem, data, solver_opts=options), OWN_TIME[solver])
    try:
        problem.unpack_results(raw, chain, inverse)
    except cp.SolverError:
        return None
    return None if w.value is None else {"w": w.value, "b": float(b.value)}
