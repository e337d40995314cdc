"""Python loads this at its start. It waits for unittest to be imported, and hands over to the file that it shadows."""

import os
import sys
from importlib.machinery import PathFinder


class UnittestFinder:
    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" else None
        if spec:
            load = spec.loader.exec_module

            def load_and_record(module):
                load(module)
                orcui_unittest.record(module.TextTestRunner)

            spec.loader.exec_module = load_and_record
        return spec


if "ORCUI_REPORTS" in os.environ:
    import orcui_unittest

    sys.meta_path.insert(0, UnittestFinder())

here = os.path.dirname(__file__)
later = sys.path[sys.path.index(here) + 1 :] if here in sys.path else []
shadowed = PathFinder.find_spec(__name__, later)
if shadowed:
    from importlib.util import module_from_spec

    sys.modules[__name__] = module_from_spec(shadowed)
    shadowed.loader.exec_module(sys.modules[__name__])
