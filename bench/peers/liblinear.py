"""LIBLINEAR, as scikit-learn builds it, with no intercept and no limit on its passes."""

from sklearn.svm import LinearSVC


def fit(X, y, spec, setting, timed):
    risk, (term,) = spec["risk"], spec["regularizer"]
    squared, norm = risk["type"] == "squaredHinge", term["norm"]["type"]
    model = LinearSVC(
        C=risk["t"] / len(y) / term["weight"] / (2 if squared else 1),
        loss="squared_hinge" if squared else "hinge",
        penalty=norm,
        dual=norm == "l2",
        fit_intercept=False,
        tol=setting["tolerance"],
        max_iter=10**9,
        random_state=0,
    )
    timed(lambda: model.fit(X, y))
    return {"w": model.coef_[0], "b": 0}
