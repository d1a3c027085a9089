"""Approved pictures, and the comparison that forgives a driver but not a changed decision."""

import base64
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from aimscope.bundled import SCENE_SUFFIX
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import Screenshot
from aimscope.files.atomic_write import write_inside
from aimscope.files.diagnostics import InputError
from aimscope.files.limits import PICTURE_SIDES
from aimscope.files.nodes import match_name
from aimscope.files.png_files import opened_png, png_bytes
from aimscope.files.reading import read_bytes
from aimscope.files.values import to_text
from aimscope.files.windows_files import exists
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.model import Scene

Painter = Callable[[Simulation, Screenshot], Image.Image]
"""A function that draws a screenshot of a simulation as it stands. The application supplies it."""


class Tolerances(NamedTuple):
    """How much two pictures may differ and still count as the same."""

    edge_pixels: int = 1
    """How far an edge may move."""
    levels: int = 24
    """How far a channel may stray, of 255, from the range around the same place in the other picture."""
    patch_pixels: int = 9
    most_in_a_patch: int = 12
    """Pixels that may stray in any one square patch. The ball at the end of a ray alone has about 60."""


TOLERANCES = Tolerances()

DRAWING_VERSION = 3
"""Raise it with any change to the drawing that would fail an approved picture."""

_VERSION_CHUNK = "aimscope-look"
"""The PNG text chunk that holds the version. Users' approved pictures have it under this name."""
_DIFFERENCE_COLOR = (255, 60, 220)
_LONGEST_NAME_STEM = 60


def picture_folder(scene: Path) -> Path:
    """Returns the folder of a scene file's approved pictures: `hall.pictures` for `hall.scene.json`."""
    name = scene.name[: -len(SCENE_SUFFIX)] if scene.name.casefold().endswith(SCENE_SUFFIX) else scene.stem
    return scene.with_name(f"{name}.pictures")


def _strays(pixels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Returns a mask of the pixels whose colour is far from all those around the same place in `reference`."""
    from scipy import ndimage  # Slow to import, and most checks have no picture.

    side = 2 * TOLERANCES.edge_pixels + 1
    lowest = ndimage.minimum_filter(reference, (side, side, 1)) - TOLERANCES.levels
    highest = ndimage.maximum_filter(reference, (side, side, 1)) + TOLERANCES.levels
    return np.asarray(((pixels < lowest) | (pixels > highest)).any(axis=2))


def changed_pixels(approved: Image.Image, new: Image.Image) -> np.ndarray:
    """Returns a mask of the pixels where two pictures of one size differ by more than graphics drivers do."""
    from scipy import ndimage

    before = np.asarray(approved.convert("RGB"), dtype=np.int16)
    after = np.asarray(new.convert("RGB"), dtype=np.int16)
    strays = _strays(before, after) | _strays(after, before)
    crowding = ndimage.uniform_filter(strays.astype(float), TOLERANCES.patch_pixels, mode="constant")
    crowded = np.round(crowding * TOLERANCES.patch_pixels**2) > TOLERANCES.most_in_a_patch
    return np.asarray(strays & ndimage.maximum_filter(crowded, TOLERANCES.patch_pixels))


@dataclass(frozen=True)
class PictureFault:
    """A new picture that differs from the approved one, or has no approved one that it can be compared with."""

    path: Path
    reason: str
    new: Image.Image
    approved: Image.Image | None = None
    difference: Image.Image | None = None
    advice: str = "If the new one is right, approve it with --update."

    def __str__(self) -> str:
        return f'screenshot "{self.path.stem}": {self.reason}. {self.advice}'

    def approve(self) -> None:
        """Writes the new picture to `path` as the approved one, with the version of the drawing in it."""
        chunks = PngInfo()
        chunks.add_text(_VERSION_CHUNK, str(DRAWING_VERSION))
        write_inside(self.path, png_bytes(self.new, pnginfo=chunks))


def compare_picture(
    path: Path, step: Screenshot, paint: Callable[[Screenshot], Image.Image], packed: bytes | None = None
) -> PictureFault | None:
    """Draws a screenshot with `paint`, and returns how it fails to match the approved picture at `path`, or None.

    `packed` is a PNG from the scene's own file, which stands in if there is no file at `path`.
    """
    # With the badge, any changed setting would fail every picture, even one that changes no decision.
    new = paint(replace(step, shows_badge=False))
    if exists(path):
        packed = None
    elif packed is None:
        return PictureFault(path, f"there is no approved picture at {path}", new)
    try:
        with opened_png(path, packed) as file:
            width, height = file.size
            if max(width, height) > PICTURE_SIDES[-1]:
                return PictureFault(path, f"the approved picture is {width}x{height}, which is too large", new)
            approved = file.convert("RGB")
            version = file.info.get(_VERSION_CHUNK)
    except InputError:
        return PictureFault(path, f"{path} cannot be read as a PNG", new)
    if version != str(DRAWING_VERSION):
        subject = str(path) if packed is None else "the picture inside the scene's file"
        reason = f"{subject} {_origin_text(version)}, and this Aimscope draws version {DRAWING_VERSION}"
        return PictureFault(path, reason, new, approved, advice='Approve it again with "aimscope check --update".')
    if approved.size != step.size:
        reason = f"the approved picture is {width}x{height}, and the new one {step.size[0]}x{step.size[1]}"
        return PictureFault(path, reason, new, approved)
    changed = changed_pixels(approved, new)
    if not changed.any():
        return None
    return PictureFault(path, f"{changed.sum()} pixels differ from {path}", new, approved, _highlighted(new, changed))


def _origin_text(version: object) -> str:
    """Returns the words for the version that a PNG records. Its chunk may hold anything, so only a number is shown."""
    if isinstance(version, str) and re.fullmatch(r"[1-9][0-9]{0,5}", version):
        return f"is from version {version} of the drawing"
    return "records no version of the drawing"


def _highlighted(picture: Image.Image, changed: np.ndarray) -> Image.Image:
    """Returns the picture in dark grey, with the `changed` pixels in a bright colour."""
    pixels = np.asarray(picture.convert("L").convert("RGB")) // 3
    pixels[changed] = _DIFFERENCE_COLOR
    return Image.fromarray(pixels)


def packed_picture(scene: Scene, name: str) -> bytes | None:
    """Returns the PNG of an approved picture that the scene's own file holds, or None. Raises InputError."""
    if scene.pictures is None:
        return None
    listed = scene.pictures.reporting_to([])
    found = match_name(name, listed.written_keys())
    return listed.child(found).read(_to_png) if found else None


def _to_png(value: object) -> bytes:
    try:
        return base64.b64decode(to_text(value))
    except ValueError:
        raise ValueError("This is not a picture in Base64. Remove it, and approve the picture again.") from None


def copy_pictures(scene: Path, copy: Path) -> None:
    """Copies the approved pictures of the file `scene` to the picture folder of `copy`, so that its checks pass."""
    if picture_folder(scene).resolve() != picture_folder(copy).resolve():
        for picture in picture_folder(scene).glob("*.png"):
            if picture.is_file():
                write_inside(picture_folder(copy) / picture.name, read_bytes(picture))


def unused_picture_name(title: str, scenes: Iterable[Path], checks: Iterable[Check]) -> str:
    """Returns a name made from `title` and a number, which no picture of `scenes` and no step of `checks` has."""
    taken: set[str] = set()
    for scene in scenes:
        taken.update(path.stem.casefold() for path in picture_folder(scene).glob("*.png"))
    for check in checks:
        taken.update(step.name.casefold() for step in check.steps if isinstance(step, Screenshot))
    stem = "-".join(re.findall(r"\w+", title.casefold()))[:_LONGEST_NAME_STEM] or "picture"
    names = (f"{stem}-{suffix}" for suffix in count(1))
    return next(name for name in names if name not in taken)
