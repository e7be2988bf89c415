"""What the default `fit` does with a table of numbers and one category, which is the last column of X."""

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC


def fit(X, y, spec, setting, timed):
    table = pd.DataFrame(X[:, :-1]).add_prefix("x")
    numbers = list(table.columns)
    table["shop"] = [f"shop {level:.0f}" for level in X[:, -1]]
    preparation = make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(handle_unknown="ignore"), ["shop"]))
    model = make_pipeline(preparation, LinearSVC(C=1, dual=False, tol=setting["tolerance"]))
    timed(lambda: model.fit(table, y))
