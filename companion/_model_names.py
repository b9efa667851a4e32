"""Names for the user's models: those of a list, of a dict, or of a grid of settings."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from sklearn.base import clone


def named_models(models: Any, check: Callable[[Any, str], None]) -> dict[Hashable, Any]:
    """Check a list or a dict of classifiers. A list's are named as they print."""
    given = dict(models) if isinstance(models, Mapping) else dict(enumerate(models))
    if not given:
        raise ValueError("models must hold at least one classifier, got none")
    for key, model in given.items():
        check(model, f"models[{key!r}]")
    if isinstance(models, Mapping):
        return given
    return dict(zip(_numbered(map(_text, given.values())), given.values(), strict=True))


def named_points(model: Any, points: Iterable[Mapping[str, Any]]) -> dict[Hashable, Any]:
    """Copy a model for each setting of its parameters."""
    points = list(points)
    names = _numbered(map(point_name, points))
    # A value may be a step of a pipeline, which the point's other parameters would change.
    models = [clone(model).set_params(**clone(point, safe=False)) for point in points]
    return dict(zip(names, models, strict=True))


def point_name(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_text(value)}" for name, value in point.items()) or "defaults"


def _text(value: Any) -> str:
    """Print on one line, and a float to six digits."""
    return " ".join(str(float(f"{value:g}") if isinstance(value, float) else value).split())


def _numbered(names: Iterable[str]) -> list[str]:
    """Tell equal names apart."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return distinct
