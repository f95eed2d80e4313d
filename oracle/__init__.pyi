from .protocol import Oracle as Oracle
from .protocol import Solution as Solution
from .protocol import Value as Value
from .protocol import Verdict as Verdict
from .registry import load_oracle as load_oracle
