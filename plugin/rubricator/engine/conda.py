"""Run as a program: installs conda-forge packages (the other arguments) into a folder (the first).

A process of its own keeps the installer's threads, event loop and memory out of the caller's.
"""

import asyncio
import os
import sys


async def _install(prefix: str, specs: list[str]) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install(sys.argv[1], sys.argv[2:]))
    except Exception as error:  # The installer's errors share no base class.
        print(*str(error).split(), file=sys.stderr, flush=True)
        os._exit(1)
    # The installer's native threads may still be running, and must not meet an interpreter that is shutting down.
    os._exit(0)
