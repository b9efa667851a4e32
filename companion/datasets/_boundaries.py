"""Where a fitted classifier changes its answer. Ours say so; scikit-learn's are known by class."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import ensemble, linear_model, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import RFE, SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.tree import BaseDecisionTree, DecisionTreeClassifier

from companion._boundary import Boundary, Breakpoints, Plane, TellsBoundary

_AFFINE = (
    preprocessing.StandardScaler,
    preprocessing.RobustScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    PCA,
    SelectorMixin,
)
_LINEAR = (
    linear_model.LogisticRegression,
    linear_model.LogisticRegressionCV,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    linear_model.SGDClassifier,
    linear_model.Perceptron,
    getattr(linear_model, "PassiveAggressiveClassifier", ()),  # scikit-learn is retiring it.
    LinearDiscriminantAnalysis,
    LinearSVC,
)
#: Their answer depends on an object only through their `estimators_`, unless set otherwise.
_ENSEMBLES = (
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
    ensemble.GradientBoostingClassifier,
    ensemble.AdaBoostClassifier,
    ensemble.BaggingClassifier,
    ensemble.VotingClassifier,
    ensemble.StackingClassifier,
)
_SAME_ON_A_LINE = ("minkowski", "euclidean", "manhattan", "chebyshev")


def boundary_of(model: Any, n_features: int) -> Boundary | None:
    """Return the boundary of a classifier fitted to one class or two, if its kind is known."""
    if isinstance(model, GridSearchCV | RandomizedSearchCV):
        return boundary_of(model.best_estimator_, n_features)
    if isinstance(model, FrozenEstimator):
        return boundary_of(model.estimator, n_features)
    if isinstance(model, FixedThresholdClassifier | TunedThresholdClassifierCV):
        return _moved(model, boundary_of(model.estimator_, n_features))
    if isinstance(model, RFE):
        return _after_steps(model, model.estimator_, n_features)
    if isinstance(model, Pipeline):
        if len(model) == 1:
            return boundary_of(model[0], n_features)
        return _after_steps(model[:-1], model[-1], n_features)
    is_ours = isinstance(model, TellsBoundary)
    if not is_ours and not any(_is_scikit_learn_classifier(kind) for kind in type(model).__mro__):
        return None
    if len(getattr(model, "classes_", ())) == 1:
        return Plane.constant(n_features)
    if is_ours:
        return model._boundary()
    if (plane := _plane(model, n_features)) is not None:
        return plane
    return _breakpoints(model) if n_features == 1 else None


def _moved(model: Any, inner: Boundary | None) -> Boundary | None:
    """Follow a threshold on a model's scores. It keeps breakpoints, and slides a plane along."""
    if not isinstance(inner, Plane) or not (length := np.linalg.norm(inner.weights)):
        return inner
    direction, (low, high) = inner.weights / length, (-1e7, 1e7)
    for _ in range(8):
        places = np.linspace(low, high, 257)
        answers = model.predict(np.outer(places, direction))
        if not (changes := np.flatnonzero(answers[1:] != answers[:-1])).size:
            break
        low, high = places[changes[0] : changes[0] + 2]
    return Plane(direction, -high)


def _is_scikit_learn_classifier(kind: type) -> bool:
    return kind.__module__.startswith("sklearn.") and hasattr(kind, "predict")


def _after_steps(steps: Any, model: Any, n_features: int) -> Plane | None:
    """Carry a model's plane back through the steps that prepare its features."""
    images = _dense(steps.transform(np.eye(n_features + 1, n_features)))
    if not isinstance(plane := boundary_of(model, images.shape[1]), Plane):
        return None
    if not plane.weights.any():
        return Plane.constant(n_features)
    if not _is_affine(steps):
        return None
    scores = images @ plane.weights
    return Plane(scores[:-1] - scores[-1], scores[-1] + plane.intercept)


def _is_affine(step: Any) -> bool:
    if isinstance(step, Pipeline):
        return all(_is_affine(part) for _, part in step.steps)
    if isinstance(step, ColumnTransformer):
        return all(_is_affine(part) for _, part, _ in step.transformers_)
    if isinstance(step, preprocessing.FunctionTransformer):
        return step.func is None
    if isinstance(step, _AFFINE):
        return not step.get_params().get("clip", False)
    return step in (None, "passthrough", "drop")


def _dense(values: Any) -> Any:
    return values.toarray() if sparse.issparse(values) else np.asarray(values)


def _plane(model: Any, n_features: int) -> Plane | None:
    is_linear_svm = isinstance(model, SVC | NuSVC) and model.kernel == "linear"
    if is_linear_svm or isinstance(model, _LINEAR):
        return Plane(_dense(model.coef_).ravel(), np.ravel(model.intercept_)[0])
    if isinstance(model, NearestCentroid) and (model.metric == "euclidean" or n_features == 1):
        first, second = model.centroids_
        weights, log_odds = second - first, 0.0
        if not np.allclose(model.class_prior_, 0.5):  # It then standardises the features, too.
            spread = model.within_class_std_dev_
            weights = weights / np.where(spread > 0, spread, 1) ** 2
            log_odds = np.log(model.class_prior_[1] / model.class_prior_[0])
        return Plane(weights, log_odds - weights @ (first + second) / 2)
    if isinstance(model, DummyClassifier) and model.strategy not in ("uniform", "stratified"):
        return Plane.constant(n_features)
    if isinstance(model, DecisionTreeClassifier):
        tree = model.tree_
        if np.ptp(tree.value[tree.children_left < 0, 0].argmax(axis=1)) == 0:
            return Plane.constant(n_features)
        if tree.node_count == 3:
            return Plane.threshold(n_features, tree.feature[0], tree.threshold[0])
    return None


def _breakpoints(model: Any) -> Breakpoints | None:
    if isinstance(model, KNeighborsClassifier):
        if model.weights != "uniform" or model.metric not in _SAME_ON_A_LINE:
            return None
        # The sample is private, but its distances from 0 and from 1 give it away.
        distances, rows = model.kneighbors([[0.0], [1.0]], model.n_samples_fit_)
        from_0, from_1 = np.take_along_axis(distances, rows.argsort(axis=1), axis=1)
        return Breakpoints.of_neighbours((from_0**2 - from_1**2 + 1) / 2, model.n_neighbors)
    if trees := _trees(model):
        return Breakpoints(np.concatenate([tree.tree_.threshold for tree in trees]))
    return None


def _trees(model: Any) -> list[Any]:
    """List the trees that decide a model's answer, or none if anything else has a say."""
    if isinstance(model, BaseDecisionTree):
        return [model]
    if (
        not isinstance(model, _ENSEMBLES)
        or (isinstance(model, ensemble.GradientBoostingClassifier) and model.init is not None)
        or (isinstance(model, ensemble.StackingClassifier) and model.passthrough)
    ):
        return []
    is_boosted = isinstance(model, ensemble.GradientBoostingClassifier)
    parts = [_trees(each) for each in (model.estimators_.flat if is_boosted else model.estimators_)]
    return [tree for part in parts for tree in part] if all(parts) else []
