"""R's glmnet: the lasso along a path of penalties, by the better of its two kinds of update."""

from run_r import run_r


def fit(X, y, spec, setting, timed):
    penalties = ", ".join(map(repr, spec["path"]))
    options = f'standardize = FALSE, thresh = {setting["tolerance"]}, type.gaussian = "{setting["updates"]}"'
    call = f"glmnet(X, y, lambda = c({penalties}), {options})"
    found = run_r(X, y, timed, package="glmnet", call=call, answer="as.matrix(coef(fit))").reshape(-1, X.shape[1] + 1)
    return [{"w": point[1:], "b": -point[0]} for point in found]
