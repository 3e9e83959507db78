import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "faults.py"


def test_every_kind_of_fault_under_a_busy_application_loses_nothing(engine_url):
    run = subprocess.run([sys.executable, SCRIPT, "--quick", "--url", engine_url], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.count("0 lost, 0 rejected, 0 back from deletion, 0 versions moved, 0 misfiled") == 2
