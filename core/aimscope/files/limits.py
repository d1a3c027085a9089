"""How much input Aimscope takes. Each limit is far above a real level, and has a row in docs/limits.md."""

from typing import NamedTuple

from aimscope.files.diagnostics import input_error

TOO_LARGE = "too-large"


class PastLimitError(ValueError):
    """The error for input that is past a limit, raised by code that does not know the file or the line."""


class Limit(NamedTuple):
    """The most of something that is read, and the advice that goes with refusing more."""

    most: int
    what: str
    advice: str

    @property
    def message(self) -> str:
        """Returns the sentences that tell the user of this limit and what to do."""
        return f"This is past a limit: at most {self.most:,} {self.what}. {self.advice}"

    def check(self, count: float) -> None:
        """Raises PastLimitError if `count` is above this limit."""
        if count > self.most:
            raise PastLimitError(self.message)

    def check_in(self, count: float, file: object, line: int | None = None) -> None:
        """Raises InputError about that file and line if `count` is above this limit."""
        if count > self.most:
            raise input_error(self.message, file, code=TOO_LARGE, line=line)


LARGEST_NUMBER = 1e9
LARGEST_QUANTITY = 100_000
PICTURE_SIDES = range(16, 4097)

_SPLIT = "Split the level into several scenes."
_SIMPLIFY = "Use simpler meshes, or fewer of them."
_NARROW = "Name only the folders that the scene needs."

FILE_MEGABYTES = Limit(128, "MB in one file", "Check that it is the right file, or split it.")
VALUES = Limit(10_000_000, "JSON values or T3D lines in one file", "Check that it is the right file, or split it.")
ENTRIES = Limit(1_000_000, "entries in one list or object", "Check that it is the right file, or split it.")
WARNINGS = Limit(500_000, "warnings about one file", "Check that it is the right file.")
NESTING = Limit(100, "levels of nesting", "It is nested too deeply: check that it is the right file.")
FOLDER_ENTRIES = Limit(1_000_000, "files and folders below one folder", _NARROW)
CONTENT_MEGABYTES = Limit(256, "MB in all definition files", _NARROW)
CONTENT_VALUES = Limit(10_000_000, "JSON values in all definition files", _NARROW)
BLOCKS = Limit(1_000_000, "blocks in one T3D text", "Copy fewer actors at a time.")
BRUSH_CUTS = Limit(50_000, "faces of brushes to cut with in one T3D text", "Open the map itself.")
VIEWS = Limit(1_000_000, "views in one file", "Split the file.")

PRIMITIVES = Limit(500_000, "primitives in one scene", _SPLIT)
SHAPES = Limit(2_000_000, "shapes in one scene", _SPLIT)
CAPABILITIES = Limit(500_000, "capabilities in one scene", _SPLIT)
CHAINED_SCALE = Limit(10**18, "for a scale times those of its parents", "Check the scales.")
ITEMS = Limit(1_000_000, "items in the player's inventory", "Lower the quantities.")

FILE_TRIANGLES = Limit(2_000_000, "triangles in one mesh file", _SIMPLIFY)
FILE_PARTS = Limit(10_000, "nodes or hulls in one mesh file", "Export fewer objects to each file.")
POLYGON_CORNERS = Limit(50_000, "corners in one concave polygon", "Export it as triangles.")
LOADED_TRIANGLES = Limit(5_000_000, "triangles in all mesh files of one scene", _SIMPLIFY)
PLACED_TRIANGLES = Limit(1_000_000_000, "triangles in one scene, counting each copy", _SIMPLIFY)
HULL_POINTS = Limit(5_000_000, "points to derive collision from in one scene", 'Use "collisionFrom": "box".')

_FEWER = "Open a sub-level by itself, or switch some off."
PACKAGE_MEGABYTES = Limit(2_000, "MB in one Unreal package, packed or unpacked", "Check that it is the right file.")
LEVEL_ACTORS = Limit(1_000_000, "actors in one level, with its sub-levels and level instances", _FEWER)
LEVEL_INSTANCES = Limit(10_000_000, "instances in one level", _FEWER)
LEVEL_SHAPES = Limit(10_000_000, "collision shapes in one level, counting each instance", _FEWER)
MESH_TRIANGLES = Limit(10_000_000, "triangles in one mesh of a project", "Use a simpler mesh.")
SAVED_MAP_MEGABYTES = Limit(1_000, "MB of JSON for one map of a saved audit", "Compare with a copy of the project.")
WAIT_SECONDS = Limit(3_600, "seconds in one wait", "Shorten it.")
CHECK_SECONDS = Limit(14_400, "seconds of waiting in one check", "Shorten the waits.")
SCENE_SECONDS = Limit(86_400, "seconds of waiting in all checks of one scene", "Shorten the waits.")
SCENE_MEGAPIXELS = Limit(250, "megapixels in all screenshots of one scene", "Take fewer or smaller ones.")

_NEWER_LOG = "Start the game again, which begins a new log."
LOG_MEGABYTES = Limit(16_000, "MB in one log of the game", _NEWER_LOG)
LOG_SPOTS = Limit(100_000, "BugItGo lines in one log", _NEWER_LOG)
