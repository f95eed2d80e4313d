"""The list of the kinds of bot."""

from ..specs.spec import AgentSpec
from .javascript.kind import JAVASCRIPT
from .kaggle.kind import KAGGLE
from .protocol import Kind
from .python.kind import PYTHON_FILE, PYTHON_MODULE, PYTHON_OBJECT
from .ugi.kind import UGI

# A spec has the first kind whose syntax it fits, so those with a prefix come first.
KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (UGI, KAGGLE, PYTHON_MODULE, PYTHON_FILE, JAVASCRIPT, PYTHON_OBJECT)
}


def kind_of(spec: AgentSpec) -> Kind:
    """Return the kind of a user's bot. A built-in agent has none."""
    return KINDS[spec.kind]
