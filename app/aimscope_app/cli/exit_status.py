"""The exit statuses, and the errors that fail a level although the input is good."""

from typing import TYPE_CHECKING

from aimscope.files.diagnostics import NOT_SPAWNED, Diagnostic
from aimscope_app.cli.printing import print_diagnostics

if TYPE_CHECKING:
    from aimscope.scene.model import Scene

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130
"""What shells give a program that Ctrl+C ended."""

NOT_READ = "not-read"
FAULTS_OF_THE_LEVEL = frozenset({NOT_SPAWNED, NOT_READ})
"""The codes of the errors that end a command with FAILED, and not with BAD_INPUT."""


def report_capability_errors(scene: "Scene") -> Diagnostic | None:
    """Prints the errors in the scene's capabilities that loading did not, and returns one error that stands for all.

    The game would refuse such a capability, so the scene cannot pass. It returns None if there is no such error.
    """
    from aimscope.analysis.lint import capability_errors, refusal_for

    errors = capability_errors(scene)
    if not errors:
        return None
    printed = set(scene.warnings)
    print_diagnostics(error for error in errors if error not in printed)
    return refusal_for(scene, errors)
