"""Compiles every kernel into the installation that runs this, so that no process has to at its start.

The machine code is for this processor. On another kind, a process compiles what it needs into its user's cache folder.
"""

import importlib
import pkgutil

import rubricator.core
from rubricator.core.arrays.compiled import Kernel

for module in pkgutil.walk_packages(rubricator.core.__path__, "rubricator.core."):
    for value in vars(importlib.import_module(module.name)).values():
        if isinstance(value, Kernel):
            value.load()
