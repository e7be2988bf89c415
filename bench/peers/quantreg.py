"""R's quantreg, by its interior point method, with (pfn) or without (fn) preprocessing."""

from run_r import run_r


def fit(X, y, spec, setting, timed):
    call = f'rq.fit(X, y, tau = {spec["loss"]["tau"]}, method = "{setting["method"]}", eps = {setting["tolerance"]})'
    found = run_r(X, y, timed, package="quantreg", before="X <- cbind(1, X); set.seed(1)", call=call, answer="fit$coefficients")
    return {"w": found[1:], "b": -found[0]}
