"""R's gglasso along a path of group lasso penalties, which ends at the spec's own. It answers with the last point."""

from run_r import run_r


def fit(X, y, spec, setting, timed):
    groups = spec["regularizer"][0]["norm"]["groups"]
    lists = {"penalties": setting["penalties"], "groups": [group + 1 for group in groups]}
    before = "\n".join(f"{name} <- c(\n" + ",\n".join(map(repr, values)) + ")" for name, values in lists.items())
    call = f'gglasso(X, y, groups, "logit", lambda = penalties, pf = rep(1, max(groups)), eps = {setting["tolerance"]})'
    point = run_r(X, y, timed, before, package="gglasso", call=call, answer="as.numeric(coef(fit)[, length(fit$lambda)])")
    return {"w": point[1:], "b": -point[0]}
