"""The same work in other libraries. Run as a script, it is the pandas and scikit-learn way."""

import sys
from functools import partial

from sklearn import metrics as sk


def nine_metrics(truth, score):
    flags = (score >= 0.5).astype(truth.dtype)
    of_labels = (
        sk.accuracy_score,
        sk.precision_score,
        sk.recall_score,
        sk.f1_score,
        sk.confusion_matrix,
    )
    of_scores = sk.roc_auc_score, sk.average_precision_score, sk.log_loss, sk.brier_score_loss
    return [f(truth, flags) for f in of_labels] + [f(truth, score) for f in of_scores]


def class_metrics(truth, scores):
    predicted = scores.argmax(axis=1)
    of_labels = (
        sk.accuracy_score,
        sk.balanced_accuracy_score,
        sk.matthews_corrcoef,
        sk.cohen_kappa_score,
    )
    return [
        *(f(truth, predicted) for f in (*of_labels, sk.confusion_matrix)),
        *(
            sk.precision_recall_fscore_support(truth, predicted, average=average)
            for average in ("macro", "micro", "weighted")
        ),
        *(f(truth, scores) for f in (sk.log_loss, sk.brier_score_loss)),
        *(sk.roc_auc_score(truth, scores, multi_class=kind) for kind in ("ovr", "ovo")),
    ]


def regression_metrics(truth, predicted):
    metrics = (
        sk.mean_absolute_error,
        sk.mean_squared_error,
        sk.root_mean_squared_error,
        sk.r2_score,
        sk.mean_absolute_percentage_error,
        sk.median_absolute_error,
    )
    return [f(truth, predicted) for f in metrics] + [(predicted - truth).mean()]


def forecast_metrics(frame, history):
    from utilsforecast import evaluation, losses

    plain = losses.mae, losses.mse, losses.rmse, losses.mape, losses.bias, losses.wape
    metrics = [*plain, partial(losses.mase, seasonality=7)]
    return evaluation.evaluate(frame, metrics, train_df=history, agg_fn="mean")


if __name__ == "__main__":
    import pandas as pd

    path, columns = sys.argv[1], ["truth", "score"]
    frame = (
        pd.read_csv(path, usecols=columns)
        if path.endswith(".csv")
        else pd.read_parquet(path, columns=columns)
    )
    print(nine_metrics(frame["truth"].to_numpy(), frame["score"].to_numpy()))
