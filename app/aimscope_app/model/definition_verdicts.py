"""The verdict of `props` on each definition on offer, which is worked out in the background while it is wanted."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from aimscope.progress import Progress
from aimscope.scene.catalog import Catalog
from aimscope.scene.model import Scene
from aimscope_app.model.content import Content, Listing
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

if TYPE_CHECKING:
    from aimscope.analysis.props.run import Judged


class DefinitionVerdicts(QObject):
    """Judges the listings of a Content, with the open scene's meshes and settings. It belongs to the UI thread."""

    changed = Signal()

    def __init__(self, session: Session, content: Content) -> None:
        super().__init__(content)
        self._session = session
        self._content = content
        self.by_id: dict[str, Judged] = {}
        self._is_wanted = False
        self._judged_for: object = None
        self.job = Job(self)
        self.job.busy_changed.connect(self.changed)
        for signal in (content.changed, session.scene_shown):
            signal.connect(self._follow)

    def want(self, is_wanted: bool) -> None:
        """Starts judging what has no verdict yet, or with False stops, so that a hidden list costs nothing."""
        self._is_wanted = is_wanted
        if is_wanted:
            self._follow()
        else:
            self.job.cancel()

    def _follow(self) -> None:
        """Forgets the verdicts if what they rest on has changed, and judges the listings that lack one."""
        if not (self._is_wanted and self._session.is_open):
            return
        scene = self._session.world.scene
        libraries = {listing.library for listing in self._content.listings}
        subject = (libraries, scene.catalog.assets.identity, scene.settings, scene.player.pawn)
        if subject != self._judged_for:
            self._judged_for = subject
            self.by_id = {}
        elif self.job.is_busy:
            return
        waiting = [listing for listing in self._content.listings if listing.id not in self.by_id]
        if waiting:
            self.job.start(partial(self._judge, scene, waiting))
        else:
            self.job.cancel()

    def _note(self, judged: "Judged") -> None:
        self.by_id[judged.prop.name] = judged
        self.changed.emit()

    def _judge(self, scene: Scene, listings: Sequence[Listing], progress: Progress) -> None:
        """Judges each listing, and hands its verdict to the UI thread. It runs on the job's thread."""
        from aimscope.analysis.props.run import judge, kept_verdicts  # Slow to import.
        from aimscope.analysis.props.stock import definition_prop, without_actors

        kept = kept_verdicts(scene)
        try:
            for listing in listings:
                progress(0.0)
                base = without_actors(scene, Catalog(listing.library, scene.catalog.assets))
                prop = definition_prop(base.catalog, listing.library.objects.require(listing.id))
                self.job.post(partial(self._note, judge(base, prop, kept, progress)))
        finally:
            kept.save()
