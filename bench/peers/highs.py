"""HiGHS on the CVaR risk in the unit ball of the l1 norm or the CVaR norm."""

import highspy
import numpy as np
import scipy.sparse as sp

INF = highspy.kHighsInf


def dual_program(X, y, cap, count):
    """The paper's (43), over (lambda, u, v, t): min t with G lambda = u - v, u + v <= t and sum(u + v) <= count * t."""
    (m, n), eye, ones = X.shape, sp.eye(X.shape[1]), np.ones((1, X.shape[1]))
    A = sp.bmat([
        [(X * y[:, None]).T, -eye, eye, None],
        [y[None], None, None, None],
        [np.ones((1, m)), None, None, None],
        [None, eye, eye, -ones.T],
        [None, ones, ones, np.array([[-count]])],
    ])
    targets = np.r_[np.zeros(n + 1), 1]
    rows = np.r_[targets, np.full(n + 1, -INF)], np.r_[targets, np.zeros(n + 1)]
    columns = np.zeros(m + 2 * n + 1), np.r_[np.full(m, cap), np.full(2 * n + 1, INF)]
    return np.r_[np.zeros(m + 2 * n), 1], A, columns, rows, lambda s: (-np.array(s.row_dual[:n]), s.row_dual[n])


def primal_program(X, y, cap, _):
    """For the l1 ball, over (u, v, s, b, c): min c + cap * sum(s) with s >= L - c, w = u - v and sum(u + v) <= 1."""
    (m, n), G, ones = X.shape, X * y[:, None], np.ones((1, X.shape[1]))
    A = sp.bmat([[G, -G, sp.eye(m), -y[:, None], np.ones((m, 1))], [ones, ones, None, None, None]])
    rows = np.r_[np.zeros(m), -INF], np.r_[np.full(m, INF), 1]
    columns = np.r_[np.zeros(2 * n + m), -INF, -INF], np.full(2 * n + m + 2, INF)
    cost = np.r_[np.zeros(2 * n), np.full(m, cap), 0, 1]
    return cost, A, columns, rows, lambda s: (np.subtract(s.col_value[:n], s.col_value[n : 2 * n]), s.col_value[-2])


def fit(X, y, spec, setting, timed):
    count = X.shape[1] * (1 - spec["regularizer"][0]["norm"].get("alpha", 0))
    program = primal_program if setting.get("primal") else dual_program
    cost, A, columns, rows, read = program(X, y, 1 / (len(y) * (1 - spec["risk"]["alpha"])), count)
    lp, A = highspy.HighsLp(), A.tocsc()
    lp.num_row_, lp.num_col_ = A.shape
    lp.col_cost_, (lp.col_lower_, lp.col_upper_), (lp.row_lower_, lp.row_upper_) = cost, columns, rows
    lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = A.indptr, A.indices, A.data
    highs = highspy.Highs()
    options = {"output_flag": False, "threads": 1} | setting["options"]
    for name in ("primal_feasibility", "dual_feasibility", "ipm_optimality"):
        options[f"{name}_tolerance"] = setting["tolerance"]
    for option in options.items():
        highs.setOptionValue(*option)
    highs.passModel(lp)
    timed(highs.run)
    w, b = read(highs.getSolution())
    return {"w": w, "b": b}
