"""What a player can get and lose in a dungeon, by brute force over its rooms. It shares no code with the product."""

from collections import Counter, defaultdict
from typing import NamedTuple

TRAP_UNDER_M2 = 100


class State(NamedTuple):
    room: tuple
    taken: frozenset
    """The keys that have been picked up, spent or not."""
    unlocked: frozenset


class Verdict(NamedTuple):
    locked_away: set
    """The names of the targets that no order of moves gets."""
    lost_by_spending: set
    """The names of the targets that are lost by using up a key on another gate."""
    lost_by_dropping: set
    """The names of the targets that are lost by a drop taken too early, unless it leads into a trap."""
    has_trap: bool
    lost_in_a_trap: set
    """Those lost by spending, in a trap that was entered without some key. The blame may go to the trap alone."""


def carried(state):
    """Returns how many keys of each kind the player has."""
    spent = Counter(gate.needs for gate in state.unlocked if gate.consumes)
    return Counter(key.kind for key in state.taken) - spent


def _moves(dungeon, state):
    """Yields each single thing that the player can do, as the key or the passage used and the state after it."""
    for key in dungeon.keys:
        if key.room == state.room and key not in state.taken:
            yield key, state._replace(taken=state.taken | {key})
    for passage in dungeon.passages:
        if state.room not in passage.rooms:
            continue
        first, second = passage.rooms
        if passage.needs and passage not in state.unlocked:
            if carried(state)[passage.needs]:
                yield passage, state._replace(unlocked=state.unlocked | {passage})
        elif state.room == first:
            yield passage, state._replace(room=second)
        elif not passage.is_drop:
            yield passage, state._replace(room=first)


def _at_hand(dungeon, state):
    """Returns the names of the targets that the player has used, or can touch without leaving the room."""
    keys = {key.name for key in dungeon.keys if key.room == state.room or key in state.taken}
    gates = {passage.name for passage in dungeon.passages if passage.needs and state.room in passage.rooms}
    gates |= {gate.name for gate in state.unlocked}
    return keys | gates | {name for name, room in dungeon.treasures if room == state.room}


def _closure(first, following):
    found = {first}
    waiting = [first]
    while waiting:
        fresh = set(following(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def _states_from(dungeon, first):
    return _closure(first, lambda state: [after for _, after in _moves(dungeon, state)])


def gettable_from(dungeon, state):
    """Returns the names of the targets that the player has used, or can still get."""
    return set().union(*(_at_hand(dungeon, later) for later in _states_from(dungeon, state)))


def search(dungeon):
    """Tries every order of moves, and returns the Verdict."""
    start = State(dungeon.start, frozenset(), frozenset())
    states = _states_from(dungeon, start)
    moves = {state: list(_moves(dungeon, state)) for state in states}
    future = {state: _closure(state, lambda later: [after for _, after in moves[later]]) for state in states}
    at_hand = {state: _at_hand(dungeon, state) for state in states}
    gettable = {state: set().union(*(at_hand[later] for later in future[state])) for state in states}

    def is_trap(room):
        """Says whether all that ever lies beyond the room is small, and holds no start."""
        place = {later.room for state in states if state.room == room for later in future[state]}
        return dungeon.start not in place and sum(map(dungeon.area_m2, place)) < TRAP_UNDER_M2

    landings = defaultdict(set)
    for state in states:
        for used, after in moves[state]:
            if after.room != state.room and used.is_drop:
                landings[used].add(after)
    traps = {drop for drop in landings if is_trap(drop.rooms[1])}
    trapped = {later.room for drop in traps for landing in landings[drop] for later in future[landing]}

    def lies_below(drop):
        """Returns the targets that some playthrough comes to after a drop. It merely leaves the others behind."""
        rooms = {later.room for landing in landings[drop] for later in future[landing]}
        return set().union(*(_at_hand(dungeon, start._replace(room=room)) for room in rooms))

    below = {drop: lies_below(drop) for drop in landings.keys() - traps}
    keys = {key.name for key in dungeon.keys} & gettable[start]
    by_spending, by_dropping, in_a_trap = set(), set(), set()
    for state in states:
        for used, after in moves[state]:
            lost = gettable[state] - gettable[after]
            if after.unlocked == state.unlocked:
                by_dropping |= lost & below.get(used, set())
            elif state.room in trapped and keys - gettable[state]:
                in_a_trap |= lost
            else:
                by_spending |= lost
    return Verdict(dungeon.targets - gettable[start], by_spending, by_dropping, bool(traps), in_a_trap)
