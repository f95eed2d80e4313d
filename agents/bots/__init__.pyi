from .own_options import has_option as has_option
from .requirements import batch_function as batch_function
from .requirements import missing_requirement as missing_requirement
from .requirements import pickled_spec as pickled_spec
from .requirements import source_files as source_files
