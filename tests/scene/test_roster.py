"""A Roster that follows edits, against one made afresh."""

from hypothesis import given
from hypothesis import strategies as st

from aimscope.geometry.transforms import IDENTITY
from aimscope.scene.actors import Actor
from aimscope.scene.roster import Roster

NAMES = [*"abcdefgh", *"ABCD"]
SPLICES = st.tuples(st.integers(0, 6), st.integers(0, 2), st.lists(st.sampled_from(NAMES), max_size=2))


@given(st.lists(SPLICES, max_size=30))
def test_names_are_found_as_in_a_fresh_roster(splices):
    roster = Roster(())
    for start, removed, names in splices:
        actors = list(roster.actors)
        actors[start : start + removed] = [Actor(name, IDENTITY, (), ()) for name in names]
        roster, fresh = Roster(actors, roster), Roster(actors)
        assert (list(roster.ids.items()), len(roster.ids)) == (list(fresh.ids.items()), len(fresh.ids))
        assert [roster.find(name) for name in (*NAMES, "E")] == [fresh.find(name) for name in (*NAMES, "E")]
