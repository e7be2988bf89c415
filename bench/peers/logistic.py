"""scikit-learn's logistic regression, with a free intercept, and multinomial for many classes."""

from sklearn.linear_model import LogisticRegression


def fit(X, y, spec, setting, timed):
    cost = 1 / (len(y) * spec["regularizer"][0]["weight"])
    model = LogisticRegression(C=cost, solver=setting["solver"], tol=setting["tolerance"], max_iter=10**6)
    timed(lambda: model.fit(X, y))
    return {"w": model.coef_.ravel(), "b": -model.intercept_.squeeze()}
