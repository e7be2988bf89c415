"""scikit-learn's Poisson regression."""

from sklearn.linear_model import PoissonRegressor


def fit(X, y, spec, setting, timed):
    alpha = spec["regularizer"][0]["weight"]
    model = PoissonRegressor(alpha=alpha, solver=setting["solver"], tol=setting["tolerance"], max_iter=10**6)
    timed(lambda: model.fit(X, y))
    return {"w": model.coef_, "b": -model.intercept_}
