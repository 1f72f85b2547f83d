"""What another tenant gets from each route. A new route needs a case here, or the walk fails.

A module names routes in OWNED, STAFF and SHARED. Its `values(rental, world)`, if any, makes the objects that its
routes' parameters stand for.
"""

import importlib
import pkgutil

MODULES = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
CASES = {
    name: case
    for module in MODULES
    for case in ("owned", "staff", "shared")
    for name in getattr(module, case.upper(), "").split()
}
