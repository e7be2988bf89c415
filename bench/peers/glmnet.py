"""R's glmnet along a path of l1 penalties, which ends at the spec's own. It answers with the last point."""

from run_r import run_r


def fit(X, y, spec, setting, timed):
    family, option = ("gaussian", "type.gaussian") if "loss" in spec else ("binomial", "type.logistic")
    options = f'standardize = FALSE, thresh = {setting["tolerance"]}, {option} = "{setting["method"]}"'
    call = f'glmnet(X, y, "{family}", lambda = penalties, {options})'
    before = "penalties <- c(\n" + ",\n".join(map(repr, setting["penalties"])) + ")"
    point = run_r(X, y, timed, before, package="glmnet", call=call, answer="as.numeric(coef(fit)[, length(fit$lambda)])")
    return {"w": point[1:], "b": -point[0]}
