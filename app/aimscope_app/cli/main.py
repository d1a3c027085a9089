"""The entry point: picks the subcommand, and turns bad input into a message and exit status 2."""

import errno
import sys

from aimscope.bundled import SCENE_SUFFIX, bundled_scenes
from aimscope.reading.control_characters import escaped_error
from aimscope.reading.diagnostics import InputError, input_error
from aimscope_app.cli.interrupt import INTERRUPTED, prompt_interrupt
from aimscope_app.cli.shell import with_wildcards_filled_in, write_utf8


def _run(arguments: list[str]) -> None:
    # The usual ways to open the window spare themselves a tenth of its start, which is typer.
    if len(arguments) <= 1 and all(each in bundled_scenes() or each.endswith(SCENE_SUFFIX) for each in arguments):
        from aimscope_app.window.launch import launch_from_a_console

        sys.exit(launch_from_a_console(*arguments))

    from aimscope_app.cli.commands import COMMANDS, app

    # More than one word is a mistyped command, which typer explains best.
    is_a_scene = len(arguments) == 1 and not (arguments[0] in COMMANDS or arguments[0].startswith("-"))
    app(["open", *arguments] if is_a_scene else arguments, prog_name="aimscope")


def main(arguments: list[str] | None = None) -> None:
    """Runs `aimscope` with those arguments, or else the command line's."""
    write_utf8()
    try:
        with prompt_interrupt():
            _run(with_wildcards_filled_in(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except InputError as error:
        print(escaped_error(error), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print(
            input_error("There is not enough memory for this. Split the scene, or close other programs."),
            file=sys.stderr,
        )
        sys.exit(2)
    except OSError as error:  # Such as a name that is too long for the system even to look at.
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = "Free some space." if is_full else "Check the name and your access."
        place = error.filename or ("standard output" if is_full else "")
        print(escaped_error(input_error(f"{error.strerror}. {advice}", place)), file=sys.stderr)
        sys.exit(2)
