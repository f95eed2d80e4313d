from .locating import batch_function as batch_function
from .locating import missing_requirement as missing_requirement
from .locating import pickled_spec as pickled_spec
from .locating import source_files as source_files
from .own_options import has_option as has_option
