import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        ".".join(path.parent.relative_to(ROOT / top).parts)
        for top in ("plugin", "admin_ui")
        for path in (ROOT / top).rglob("*.py")
    }
    assert set(listed) == found | {"rubricator.mappings"}
