from .locating import missing_requirement as missing_requirement
from .locating import source_files as source_files
from .pickling import pickled_spec as pickled_spec
from .starting import start_bot as start_bot
