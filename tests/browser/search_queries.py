"""Queries, and the sections that answer them. A section is named by its page and its heading."""

GUIDE, GLOSSARY = "guide", "reference/glossary"
RISK, HOLDOUT = "estimators/01-risk", "estimators/02-holdout"
FOLDS, BOOTSTRAP = "estimators/03-cross-validation", "estimators/04-bootstrap"
CURSE, METRICS = "practice/16-winners-curse", "practice/17-metrics"
LEADERBOARDS = "practice/19-leaderboards"

AUC = (GUIDE, "Confidence interval for AUC")
CURVE = (METRICS, "Every threshold at once")
MCNEMAR = [
    (GUIDE, "Is one model significantly better? McNemar’s and DeLong’s tests"),
    (LEADERBOARDS, "Two models: count where they differ"),
]
IMBALANCE = (GUIDE, "Imbalanced classes: sensitivity, specificity, precision and F1")
NESTED = (GUIDE, "After GridSearchCV: nested cross-validation")
SIZE = [
    (GUIDE, "Sample size: how large should the test set be?"),
    (HOLDOUT, "How large must a test sample be?"),
]

COMMON = {
    "AUC": [(GLOSSARY, "AUC"), AUC, CURVE],
    "ROC": [(GLOSSARY, "ROC curve"), CURVE],
    "McNemar": [(GLOSSARY, "McNemar’s test"), *MCNEMAR],
    "hyperparameter": [(GLOSSARY, "Hyperparameter")],
    "F1": [(GLOSSARY, "F1 score"), IMBALANCE, (METRICS, "Four counts")],
    "p-value": [(GLOSSARY, "p-value")],
    "nested cross-validation": [
        (GLOSSARY, "Nested cross-validation"),
        (CURSE, "Nested cross-validation"),
        NESTED,
    ],
    "sample size": SIZE,
    "accuracy": [(GLOSSARY, "Accuracy"), (GUIDE, "Confidence interval for accuracy")],
    "what to report": [
        (GUIDE, "What to report"),
        (GUIDE, "The guide: what to run, and what to report"),
    ],
}

# In the reader's words, which are often not the book's.
FURTHER = {
    "generalization error": [
        (GLOSSARY, "Generalisation error"),
        (RISK, "The risk of a classifier"),
    ],
    "empirical risk minimization": [
        (GLOSSARY, "Empirical risk minimisation"),
        (RISK, "Learning from a sample"),
    ],
    "nearest neighbors": [(GLOSSARY, "Nearest neighbours"), (RISK, "Methods that bend")],
    "LOOCV": [(GLOSSARY, "Leave-one-out"), (FOLDS, "Leave one out")],
    "MSE": [
        (GLOSSARY, "Mean squared error"),
        (RISK, "What makes an estimate good?"),
        ("histogram/06-best-estimate", "The quality of an estimate"),
    ],
    "CI for AUC": [AUC],
    "k-fold": [
        (GLOSSARY, "Cross-validation"),
        (GLOSSARY, "Fold"),
        (FOLDS, "Fewer fits: folds and subsamples"),
    ],
    "estimate_risk": [("reference/api/risk", "estimate_risk")],
    "binomial_interval": [("reference/api/risk", "binomial_interval")],
    "GridSearchCV": [NESTED, (CURSE, "Audit your own search")],
    "data leakage": [
        (GLOSSARY, "Leakage"),
        (FOLDS, "Two ways to fool yourself"),
        (FOLDS, "Learning before splitting"),
    ],
    "class imbalance": [IMBALANCE, (METRICS, "When errors are not equal")],
    "Clopper Pearson": [(GLOSSARY, "Exact interval"), (HOLDOUT, "The exact interval")],
    "how big should my test set be": SIZE,
    "compare two classifiers": [
        *MCNEMAR,
        (GUIDE, "Compare two methods by cross-validation"),
        ("practice/15-error-bar", "Is one model better than another?"),
    ],
    "time series cross validation": [
        (GUIDE, "Time series: walk-forward validation"),
        ("practice/18-dependence", "Train on the past, test on the future"),
        (GLOSSARY, "Forward validation"),
    ],
    "632 bootstrap": [
        (BOOTSTRAP, "The .632 and .632+ estimates"),
        (GLOSSARY, "Combined bootstrap"),
    ],
    "install": [
        ("reference/running", "In your own Jupyter"),
        ("reference/api/index", "The companion package"),
    ],
    "calibration curve": [
        (GLOSSARY, "Reliability diagram"),
        (METRICS, "Do the probabilities mean what they say?"),
    ],
    "LLM benchmark error bars": [
        (GUIDE, "LLM evaluation and benchmarks: error bars and ranks"),
        (LEADERBOARDS, "Language models take the same test"),
    ],
}
