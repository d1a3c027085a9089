"""Finds the scenes and resources that ship with Aimscope."""

from pathlib import Path

SCENE_SUFFIX = ".scene.json"
DEFAULT_SCENE = "dresser"

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the data inside the package; an editable install leaves it at the top of the checkout.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

SCENES = _DATA / "scenes"
RESOURCES = _DATA / "resources"
SHIPPED_CODE = _DATA / "compiled"
"""Machine code for any processor. Only the download for Windows has it."""


def bundled_scenes() -> dict[str, Path]:
    """Returns the file of each scene that comes with Aimscope, by the scene's name, in alphabetical order."""
    return {path.name.removesuffix(SCENE_SUFFIX): path for path in sorted(SCENES.glob(f"*{SCENE_SUFFIX}"))}
