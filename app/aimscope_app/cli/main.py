"""The entry point: picks the subcommand, and turns bad input into a message and exit status 2."""

import errno
import sys
from typing import NoReturn

from aimscope.bundled import SCENE_SUFFIX, bundled_scenes
from aimscope.files.diagnostics import InputError, escaped_error, input_error
from aimscope_app.cli.exit_status import BAD_INPUT, INTERRUPTED
from aimscope_app.cli.interrupt import prompt_interrupt
from aimscope_app.cli.shell import with_wildcards_filled_in, write_utf8


def _is_plainly_a_scene(argument: str) -> bool:
    return argument in bundled_scenes() or argument.endswith(SCENE_SUFFIX)


def _run(arguments: list[str]) -> None:
    """Runs the subcommand that the arguments name, or else opens the window, and exits."""
    # The usual ways to open the window spare themselves a tenth of its start, which is typer.
    if not arguments or (len(arguments) == 1 and _is_plainly_a_scene(arguments[0])):
        from aimscope_app.window.launch import launch_from_a_console

        sys.exit(launch_from_a_console(*arguments))

    from aimscope_app.cli.commands import COMMANDS, app

    # More than one word is a mistyped command, which typer explains best.
    is_a_scene = len(arguments) == 1 and not (arguments[0] in COMMANDS or arguments[0].startswith("-"))
    app(["open", *arguments] if is_a_scene else arguments, prog_name="aimscope")


def _as_input_error(error: OSError) -> InputError:
    """Returns the message for an error of the system, such as a full disk or a name too long even to look at."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return input_error(f"{error.strerror}. Free some space.", error.filename or "standard output")
    return input_error(f"{error.strerror}. Check the name and your access.", error.filename or "")


def _exit_with(error: InputError) -> NoReturn:
    print(escaped_error(error), file=sys.stderr)
    sys.exit(BAD_INPUT)


def main(arguments: list[str] | None = None) -> None:
    """Runs `aimscope` with those arguments, or else the command line's, and raises SystemExit with its status."""
    write_utf8()
    try:
        with prompt_interrupt():
            _run(with_wildcards_filled_in(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except InputError as error:
        _exit_with(error)
    except MemoryError:
        _exit_with(input_error("There is not enough memory for this. Split the scene, or close other programs."))
    except OSError as error:
        _exit_with(_as_input_error(error))
