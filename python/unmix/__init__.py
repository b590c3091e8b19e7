"""Blind source separation that learns each source's density and leaves spurious minima.

The examples in these docstrings follow `import numpy as np` and `import unmix`.
"""

import lazy_loader

# The exports are listed in __init__.pyi. Each is imported on first use, because the `unmix` command
# starts here too, and scikit-learn alone takes longer to import than most fits take.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `from unmix import *` must neither need MNE nor hide it.
__all__.remove("mne")
