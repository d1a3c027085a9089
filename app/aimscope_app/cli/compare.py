"""`aimscope compare`"""

import json

from aimscope.reading.diagnostics import Diagnostic, input_error
from aimscope_app.cli import common

_GAP_PIXELS = 4


def run(
    scene_argument: common.SceneArgument,
    assignments: common.SetOption = None,
    size: common.MapSizeOption = "320x180",
    output: common.PictureOption = None,
    at: common.AtOption = None,
    rot: common.RotOption = None,
    stance: common.StanceOption = None,
    pawn: common.PawnOption = False,
    as_json: common.JsonOption = False,
) -> None:
    """Compare a scene's settings with changed ones: the checks that flip, and how the focus map moves."""
    from PIL import Image

    from aimscope.analysis.compare import (
        check_diff_text,
        compare_checks,
        compare_maps,
        comparison_json,
        focus_diff_text,
    )
    from aimscope.checks.pictures import png_bytes
    from aimscope.checks.read_checks import overruled_settings, read_checks
    from aimscope.gameplay.simulation import Simulation
    from aimscope.reading.atomic_write import write_file

    if not assignments:
        raise input_error("There is nothing to compare. Give a change, as in --set MinAimDot=0.9.", "compare")
    width, height = common.chosen_map_size(size)
    common.require_png(output)
    scene = common.load_and_warn(scene_argument)
    view, changes = common.chosen_view(scene, at, rot, stance, pawn), common.chosen_changes(assignments)
    changed = scene.settings.changed(changes)
    warnings: list[Diagnostic] = []
    checks, simulation = read_checks(scene, warnings), Simulation(scene)
    common.print_diagnostics([*warnings, *overruled_settings(checks, changes)])
    maps = compare_maps(simulation.world, view, scene.settings, changed, (width, height))
    check_diffs = compare_checks(simulation, checks, scene.settings, changed)
    if output:
        from aimscope_app.render.offscreen_renderer import OffscreenRenderer

        offscreen, sheet = OffscreenRenderer(), Image.new("RGB", (2 * width + _GAP_PIXELS, height))
        sheet.paste(offscreen.of_map(simulation, view, scene.settings, maps.before))
        sheet.paste(offscreen.of_map(simulation, view, changed, maps.after), (width + _GAP_PIXELS, 0))
        write_file(output, png_bytes(sheet))
    if as_json:
        print(json.dumps(comparison_json(changed.differences(scene.settings), maps, check_diffs)))
        return
    common.print_lines(
        f"Checks that flip: {len(check_diffs)} of {len(checks)}.", *map(check_diff_text, check_diffs), indent="  "
    )
    common.print_lines(
        f"Of the focus map, {maps.share:.1%} changes hands.", *map(focus_diff_text, maps.focus_diffs), indent="  "
    )
