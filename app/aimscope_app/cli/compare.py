"""`aimscope compare`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from aimscope.files.diagnostics import Diagnostic, input_error
from aimscope_app.cli import arguments
from aimscope_app.cli.printing import print_diagnostics, print_lines

if TYPE_CHECKING:
    from PIL.Image import Image

_PIXELS_BETWEEN_MAPS = 4


def _write_side_by_side(left: "Image", right: "Image", output: Path) -> None:
    """Writes two pictures of one size as one PNG."""
    import PIL.Image

    from aimscope.files.atomic_write import write_file
    from aimscope.files.png_files import png_bytes

    right_start = left.width + _PIXELS_BETWEEN_MAPS
    sheet = PIL.Image.new("RGB", (right_start + right.width, left.height))
    sheet.paste(left)
    sheet.paste(right, (right_start, 0))
    write_file(output, png_bytes(sheet))


def run(
    scene_argument: arguments.SceneArgument,
    assignments: arguments.SetOption = None,
    size: arguments.MapSizeOption = "320x180",
    output: arguments.PictureOption = None,
    at: arguments.AtOption = None,
    rot: arguments.RotOption = None,
    stance: arguments.StanceOption = None,
    pawn: arguments.PawnOption = False,
    as_json: arguments.JsonOption = False,
) -> None:
    """Compare a scene's settings with changed ones: the checks that flip, and how the focus map moves."""
    from aimscope.analysis.compare import (
        check_diff_text,
        compare_checks,
        compare_maps,
        comparison_json,
        focus_diff_text,
    )
    from aimscope.checks.read_checks import overruled_settings, read_checks

    if not assignments:
        raise input_error("There is nothing to compare. Give a change, as in --set MinAimDot=0.9.", "compare")
    map_size = arguments.chosen_map_size(size)
    arguments.require_png(output)
    queries = arguments.open_and_warn(scene_argument)
    scene = queries.scene
    view = arguments.chosen_view(scene, at, rot, stance, pawn)
    changes = arguments.chosen_changes(assignments)
    changed = scene.settings.changed(changes)
    warnings: list[Diagnostic] = []
    checks = read_checks(scene, warnings)
    simulation = queries.simulation
    print_diagnostics([*warnings, *overruled_settings(checks, changes)])
    maps = compare_maps(simulation.world, view, scene.settings, changed, map_size)
    check_diffs = compare_checks(simulation, checks, scene.settings, changed)
    if output:
        from aimscope_app.render.offscreen_renderer import OffscreenRenderer

        renderer = OffscreenRenderer()
        before = renderer.of_map(simulation, view, scene.settings, maps.before)
        after = renderer.of_map(simulation, view, changed, maps.after)
        _write_side_by_side(before, after, output)
    if as_json:
        print(json.dumps(comparison_json(changed.differences(scene.settings), maps, check_diffs)))
        return
    checks_heading = f"Checks that flip: {len(check_diffs)} of {len(checks)}."
    print_lines(checks_heading, *map(check_diff_text, check_diffs), indent="  ")
    map_heading = f"Of the focus map, {maps.share:.1%} changes hands."
    print_lines(map_heading, *map(focus_diff_text, maps.focus_diffs), indent="  ")
