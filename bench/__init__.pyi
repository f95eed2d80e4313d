from .matches.stored_match import Match as Match
from .matches.stored_match import load_match as load_match
from .matches.tournament import match as match
from .stored_run import Run as Run
from .stored_run import load_run as load_run
from .study import run as run
from .verification import Verification as Verification
from .verification import verify as verify
