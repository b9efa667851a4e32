"""A checkpoint against its oracle: the same cells, run from the top in a new namespace."""

import random
import sys
from types import ModuleType

import numpy as np
import pytest

from tools.serve.kernel import checkpoints
from tools.serve.kernel.checkpoints import Checkpoints

IMPORTS = "import numpy as np, pandas as pd, matplotlib.pyplot as plt, functools, random, os"
# What comes before the checkpoint, and a cell that changes it and binds `seen`.
COPIED = {
    "generator": ("r = np.random.default_rng(0); same = r", "seen = r.random(), same.random()"),
    "bound method": ("draw = np.random.default_rng(0).random", "seen = draw()"),
    "global seeds": (
        "np.random.seed(0); random.seed(0)",
        "seen = np.random.rand(), random.random()",
    ),
    "scipy's seed": (
        "from scipy.stats import norm; frozen = norm(1); np.random.seed(0)",
        "np.random.seed(1); seen = norm.rvs(), frozen.rvs()",
    ),
    "aliases": ("a = []; b = {'a': a}", "a.append(1); seen = b"),
    "views": (
        "a = np.arange(6e3).reshape(20, 300); b = a.T[::-2]; c = np.broadcast_to(a[0], (2, 300))",
        "a += 1; seen = b.sum(), c.sum(), b.strides, c.flags.writeable",
    ),
    "windows": (
        "a = np.arange(9); w = np.lib.stride_tricks.sliding_window_view(a, 3)",
        "a += 1; seen = w.tolist()",
    ),
    "odd layout": (
        "a = np.arange(24).reshape(2, 3, 4).transpose(1, 0, 2) + 0; b = a[1:, :, ::2]",
        "a += 1; seen = b.tolist()",
    ),
    "odd types": (
        "a = np.array([[], 1, 2], object); b = a[:2]\n"
        "d = np.arange(2000).astype('M8[D]'); e = d[1:]",
        "a[0].append(1); a[1] += 1; d += 1; seen = b.tolist(), str(e[0])",
    ),
    "tables": (
        "t = pd.DataFrame({'x': [1, 2], 's': ['a', 'b']}); part = t[:1]; g = t.groupby('s')",
        "t.loc[0, 'x'] += 1; seen = t.x.tolist(), part.x.tolist(), g.x.sum().tolist()",
    ),
    "model": (
        "from sklearn.tree import DecisionTreeClassifier as T; m = T().fit([[0], [1]], [0, 1])",
        "seen = m.predict([[0]]).tolist(); m.fit([[0], [1]], [1, 0])",
    ),
    "figure": ("fig, ax = plt.subplots(); plt.close()", "ax.plot([1]); seen = len(ax.lines)"),
    "globals": ("n = 1\ndef f(): return n", "n += 1; seen = f(), globals()['n']"),
    "default": ("def f(log=[]): log.append(1); return log", "seen = f(), hasattr(f, 'x'); f.x = 1"),
    "closure": (
        "def make():\n n = 0\n def f():\n  nonlocal n; n += 1; return n\n return f\nf = make()",
        "seen = f()",
    ),
    "class": (
        "class C:\n log = []\n @property\n def n(self): return len(self.log)\nc = C()",
        "C.log.append(1); seen = c.n, type(c) is C, hasattr(C, 'x'); C.x = 1",
    ),
    "dataclass": (
        "import dataclasses as d\n@d.dataclass\nclass C: x: list = d.field(default_factory=list)\n"
        "c = C()",
        "c.x.append(1); seen = d.asdict(c), d.asdict(C())",
    ),
    "iterator": ("i = iter([1, 2, 3]); z = zip(i, 'abc')", "seen = next(z)"),
    "order of a set": ("s = set(range(99)); s -= set(range(2, 96))", "seen = list(s)"),
    "later names": ("a = 1", "seen = 'b' in dir(), a; b = 1; del a"),
    "settings": (
        "import sklearn, warnings, decimal; plt.rcParams['font.size'] = 7",
        "seen = (plt.rcParams['font.size'], np.get_printoptions(), np.geterr(), os.getcwd(),"
        " pd.options.display.precision, sklearn.get_config(), warnings.filters[:1],"
        " os.environ.get('A_NAME'), decimal.getcontext().prec)\n"
        "plt.rcParams['font.size'] = 8; np.set_printoptions(2); np.seterr('raise')\n"
        "pd.options.display.precision = 1; sklearn.set_config(display='text'); os.chdir('..')\n"
        "warnings.simplefilter('error'); os.environ['A_NAME'] = 'x'; decimal.getcontext().prec = 3",
    ),
}
NOT_COPIED = {
    "python generator": ("g = (i for i in range(9))", "seen = next(g)"),
    "cache": ("n = 1\n@functools.cache\ndef f(): return n", "seen = f.cache_info().misses; f()"),
    "changed set": ("s = set(range(99)); s -= set(range(2, 96))", "seen = list(s); s.pop()"),
    "no room": ("a = np.zeros(10**6)", "a += 1; seen = a[0]"),
}


class Cells:
    """Runs cells as the kernel does."""

    def __init__(self, names):
        self.names, self.checkpoints = names, Checkpoints(names)

    def run(self, *cells):
        """Give what the last cell saw, and how many cells before it had to be run."""
        keys = [repr(cells[: count + 1]) for count in range(len(cells))]
        start = self.checkpoints.rewind(keys[:-1])
        for index in range(start, len(cells)):
            exec(cells[index], self.names)
            self.checkpoints.note_run(cells[index])
            self.checkpoints.keep(index, keys[index])
        return repr(self.names["seen"]), len(cells) - 1 - start


@pytest.fixture
def cells(monkeypatch):
    monkeypatch.setattr(checkpoints, "_ROOM_FOR_ARRAYS", 10**6)
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    cells = Cells(vars(sys.modules["__main__"]))
    yield cells
    cells.checkpoints.rewind([])
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002


@pytest.mark.parametrize("case", [*COPIED, *NOT_COPIED])
def test_a_cell_sees_what_it_saw_in_the_first_run(cells, case):
    code = [IMPORTS, *(COPIED | NOT_COPIED)[case]]
    fresh, _ = cells.run(*code)
    for _ in range(2):
        assert cells.run(*code) == (fresh, case in NOT_COPIED)


def test_an_unseeded_generator_does_not_repeat_itself(cells):
    assert len({cells.run(IMPORTS, "seen = np.random.rand()")[0] for _ in range(3)}) == 3
    assert len({cells.run(IMPORTS, "seen = random.random()")[0] for _ in range(3)}) == 3


@pytest.mark.parametrize(
    ("code", "is_patch"),
    [
        ("np.pi = 3", True),
        ("def f():\n import math\n math.pi = 3", True),
        ("setattr(pd.DataFrame, 'x', 1)", True),
        ("del pd.Series.mean", True),
        ("plt.style.library['x'].update(a=1)", True),
        ("get_ipython().run_line_magic('precision', '2')", True),
        ("get_ipython().run_line_magic('time', '2')", False),
        ("mine[0] = np.append(mine, 1); mine.append(1)", False),
        ("plt.rcParams.update({}); pd.options.display.width = 9", False),
    ],
)
def test_a_patched_library_calls_for_a_new_process(cells, code, is_patch):
    cells.run(IMPORTS, "seen = mine = [1]")
    cells.checkpoints.note_run(code)
    assert (cells.checkpoints.rewind([]) is None) == is_patch
