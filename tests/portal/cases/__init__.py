"""What another team gets from each route. A new route needs a case here, or the walk fails.

Each app's module names its routes:

- OWNED: one team's own. To another it is absent.
- STAFF: the provider's own. Refused or absent for any customer.
- SHARED: open to every team, or to whoever holds the link. It must show nothing of another team.

The module's `values(rental, world)`, if any, makes further objects that its routes' parameters stand for.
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
