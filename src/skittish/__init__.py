"""Gets a mobile robot to its goal on a real map while things hunt it, and makes it search when nothing rewards it."""

import lazy_loader

from skittish.adapters.registration import register_environments

# Names load on first use, so that `skittish --help` imports neither numpy nor numba. `__init__.pyi` lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

register_environments()
