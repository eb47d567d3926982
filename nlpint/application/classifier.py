"""The scikit-learn estimator."""

import math
import warnings
from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from ..lower.network import Network
from . import cells, report
from .c_export import c_header
from .encoding import CONSTANT, EMPTY, IgnoredColumn, encode, fit_columns
from .files import FilePath, write_atomically
from .frames import frame_to_table
from .kinds import Kind, decide_kind
from .labels import check_class_count
from .model import Model
from .model_file import load_model, save_model
from .sampling import balanced_weights
from .table import Table
from .training import BUDGET, Options, train

if TYPE_CHECKING:
    from ..presentation.figures.chart import Chart


class CompactClassifier(ClassifierMixin, BaseEstimator):
    """A very small two-hidden-layer network for a table: scale, search, enumerate widths, shrink.

    It takes arrays and DataFrames, with text columns and missing values. The same data and
    settings give the same bits on every CPU.

    Parameters
    ----------
    max_parameters : int, optional
        A hard limit on the number of weights and biases.
    budget : int
        Evaluations of the upper-level objective for each architecture.
    class_weight : "balanced" or dict, optional
        How much a row of each class counts. Classes that a dict leaves out count 1.
    n_jobs : int, optional
        Cores to use, or -1 for all. The result does not depend on it.
    random_state : int, RandomState or None
        Draws the initial weights and the validation rows. None draws a fresh seed.
    verbose : bool
        Whether to show progress.

    Attributes
    ----------
    network_ : Network
        The fitted network. Its inputs are what `encode` returns.
    classes_, n_features_in_, feature_names_in_
        As everywhere in scikit-learn.
    solution_ : Solution
        The search, with the rows it used: a pickle holds them, a model file does not.
    path_ : tuple of Network
        Every size that shrinking passed through, largest first. Not in a model file either.
    """

    def __init__(
        self,
        *,
        max_parameters: int | None = None,
        budget: int = BUDGET,
        class_weight: str | Mapping[Any, float] | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.max_parameters = max_parameters
        self.budget = budget
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the encoding and the network. A column that is left out gets a warning."""
        options = Options(
            max_parameters=self.max_parameters,
            budget=self.budget,
            n_jobs=1 if self.n_jobs is None else self.n_jobs,
            seed=self._seed(),
            verbose=bool(self.verbose),
        )
        frame = _as_frame(X)
        classes, positions = _classes(y)
        check_consistent_length(frame, positions)
        named = _has_names(X)
        table = frame_to_table(frame, _names(frame, named))
        columns = fit_columns(table, _kinds(table, frame, named))
        for column in columns:
            if isinstance(column, IgnoredColumn) and column.reason not in (CONSTANT, EMPTY):
                warnings.warn(
                    f"Column {cells.quoted(column.name)} is left out: {column.reason}. "
                    "To keep it, give it the dtype float or category.",
                    stacklevel=2,
                )
        weights = self._class_weights(classes, positions)[positions]
        training = train(encode(columns, table), positions, weights, options)

        target = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) else None
        labels = tuple(v.item() if isinstance(v, np.generic) else v for v in classes.tolist())
        self._adopt(Model(columns, training.network, labels, target, named), classes)
        self.solution_ = training.solution
        self.path_ = training.path
        return self

    def _seed(self) -> Any:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            # A fresh generator for None: nothing here touches NumPy's global state.
            generator = check_random_state(self.random_state or np.random.RandomState())
            return int(generator.randint(2**31 - 1))
        return self.random_state

    def _class_weights(self, classes: np.ndarray, positions: np.ndarray) -> np.ndarray:
        given = self.class_weight or {}
        if isinstance(given, str) and given == "balanced":
            return balanced_weights(positions)
        if not isinstance(given, Mapping):
            raise ValueError(f"class_weight must be None, 'balanced' or a dict, got {given!r}.")
        labels = classes.tolist()
        unknown = [label for label in given if label not in labels]
        # A rare class may be absent from one fold, so only a likely misspelling is refused.
        if unknown and any(label not in given for label in labels):
            raise ValueError(
                f"class_weight names {cells.listed(unknown)}, but the classes are "
                f"{cells.listed(labels)}."
            )
        weights = [given.get(label, 1.0) for label in labels]
        if not all(isinstance(w, Real) and 0 <= float(w) < math.inf for w in weights) or not any(
            weights
        ):
            raise ValueError("class_weight must hold finite numbers, none negative and not all 0.")
        return np.array(weights, np.float64)

    def _adopt(self, model: Model, classes: np.ndarray) -> None:
        self._model = model
        self.classes_ = classes
        self.network_: Network = model.network
        self.n_features_in_ = len(model.columns)
        if model.named_columns:
            self.feature_names_in_ = np.array([column.name for column in model.columns], object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _table(self, X: ArrayLike) -> Table:
        model, frame = self._fitted, _as_frame(X)
        if model.named_columns and _has_names(X):
            return frame_to_table(frame, _names(frame, True))
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame_to_table(frame, [column.name for column in model.columns])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's label. A DataFrame's columns are matched by name, in any order."""
        positions = self._fitted.predict(self._table(X))[0]
        return self.classes_[positions]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's probabilities, in the order of `classes_`."""
        return self._fitted.predict(self._table(X))[1]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the logits: shape (rows,) for two classes, otherwise (rows, classes)."""
        logits = self._fitted.logits(self._table(X))
        return logits[:, 0] if logits.shape[1] == 1 else logits

    def encode(self, X: ArrayLike) -> np.ndarray:
        """Return the rows as `network_` sees them: scaled, and with categories spelt out."""
        return encode(self._fitted.columns, self._table(X))

    def summary(self) -> str:
        """Say how each column is read, and how large the network is."""
        return f"{report.columns(self._fitted.columns)}\n\n{report.size(self.network_)}"

    def plot(self, X: ArrayLike, y: ArrayLike) -> "Chart":
        """Draw the search, and the accuracy on these rows of every size in `path_`."""
        from .plot import search_and_front

        inputs = self.encode(X)
        if not hasattr(self, "path_"):
            raise ValueError(
                "A model file does not hold the search; only a fresh fit can be drawn."
            )
        positions = pd.Index(self.classes_).get_indexer(column_or_1d(y))
        if np.any(positions < 0):
            raise ValueError(f"y holds labels other than {cells.listed(self.classes_.tolist())}.")
        samples = {"the rows given": (inputs, positions)}
        return search_and_front(self.solution_, self.path_, self.network_, samples)

    def save(self, path: FilePath) -> None:
        """Write the model file, the same JSON that `nlpint fit` writes."""
        save_model(self._fitted, path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a model file. No code in it is run."""
        model, classifier = load_model(path), cls()
        classifier._adopt(model, np.array(model.labels))
        return classifier

    def export_c(self, path: FilePath, *, name: str = "model", precision: str = "double") -> None:
        """Write a C99 header, in "double" or "float". Its identifiers start with `name`."""
        write_atomically(path, c_header(self._fitted, name, precision))


def _has_names(X: object) -> bool:
    names = getattr(X, "columns", None)
    return names is not None and any(isinstance(name, str) for name in names)


def _names(frame: pd.DataFrame, named: bool) -> list[str]:
    return [str(name) if named else f"x{j}" for j, name in enumerate(frame.columns)]


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X is empty (shape {X.shape}); it needs rows and columns.")
        return X
    if issparse(X):
        raise TypeError("Sparse input is not supported: pass X.toarray().")
    names = list(X.columns) if _has_names(X) else None
    if isinstance(X, list | tuple):
        X = np.array(X, object)  # so that numbers beside text stay numbers
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    return pd.DataFrame(array, columns=names).infer_objects()


def _kinds(table: Table, frame: pd.DataFrame, named: bool) -> dict[str, Kind]:
    kinds = {}
    for name, dtype in zip(table.names, frame.dtypes, strict=True):
        if isinstance(dtype, pd.CategoricalDtype):
            kinds[name] = Kind("category")
        elif dtype.kind == "f" or (dtype.kind in "iu" and not named):
            kinds[name] = Kind("number")
        elif dtype.kind in "mM":
            kinds[name] = Kind("ignored", "dates or times")
        else:
            kinds[name] = decide_kind(table, name)
    return kinds


def _classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise ValueError("CompactClassifier requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series) and not y.hasnans:
        y = y.to_numpy()  # nullable integers and booleans keep their type
    labels = column_or_1d(y, warn=True)
    if n_missing := int(pd.isna(labels).sum()):
        raise ValueError(
            f"y has no label (NaN or None) in {cells.counted(n_missing, 'row')}. Leave those out."
        )
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise ValueError("y holds infinity, which is not a label.")
    if labels.dtype == object:
        if len({isinstance(label, str) for label in labels}) > 1:
            raise ValueError("y mixes text and numbers. Convert the labels to one type.")
        if all(isinstance(label, int | np.integer | np.bool_) for label in labels):
            labels = np.array(labels.tolist())
    check_classification_targets(labels)
    classes, positions = np.unique(labels, return_inverse=True)
    check_class_count(len(classes), "y")
    return classes, positions
