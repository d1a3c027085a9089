"""Resolves from many eyes, the focus map and one explained resolve, against the peers and across sizes."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from furnished import furnished_level
from levels import views, write_level
from measuring import best_seconds, median_seconds, report
from peers import Bullet, Peer, TrimeshEmbree

from aimscope.analysis.focus_map import MAP_SIZE, map_focus, ray_grid
from aimscope.editing.opening import load_scene
from aimscope.game.explain.table import decision_text
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.targeting.scores import Parameters, ResolveContext
from aimscope.game.targeting.sweeps import sweep_views
from aimscope.progress import core_count

LARGE, SMALL = 100_000, 1_000
LEAST_AGREEMENT = 0.99
"""The peers work in single precision or by iteration, so they differ along edges."""


def check_agreement(peer: Peer, theirs: np.ndarray, ours: np.ndarray) -> None:
    """Prints how often a peer names our winner, and exits if that is below LEAST_AGREEMENT."""
    share = np.mean(theirs == ours)
    print(f"{peer.name} names the same winner in {share:.2%} of {ours.size:,}; {np.mean(ours >= 0):.0%} have one.")
    if share < LEAST_AGREEMENT:
        raise SystemExit("That is too few: it is not doing the same work.")


def compare_rates(measure: str, count: int, ours: float, peers: list[Peer], theirs: list[float], goal: float) -> None:
    """Reports `count` answers as rates a second, from our seconds and the peers', against the fastest peer."""
    rates = "; ".join(f"{count / seconds:,.0f}, {peer.name}" for peer, seconds in zip(peers, theirs, strict=True))
    report(measure, f"{count / ours:,.0f}", rates, min(theirs) / ours, at_least=goal)


def many_eyes(simulation: Simulation, peers: list[Peer], what: str, goal: float) -> None:
    """Checks that the peers agree, and reports resolves a second from 5,000 views against them."""
    poses = views(LARGE, 5000)
    eyes, forwards = np.array([pose.location for pose in poses]), np.array([pose.forward for pose in poses])
    picks, parameters = np.empty(len(poses), np.int64), Parameters.of(simulation.scene.settings)
    ours = partial(sweep_views, ResolveContext.of(simulation.world), eyes, forwards, -1, parameters, picks)
    ours()
    for peer in peers:
        check_agreement(peer, peer.from_many_eyes(eyes, forwards), picks)
    seconds, *theirs = median_seconds(ours, *(partial(peer.from_many_eyes, eyes, forwards) for peer in peers))
    compare_rates(f"resolves a second from many eyes, {LARGE:,} {what}", len(poses), seconds, peers, theirs, goal)


def focus_map(simulation: Simulation, peers: list[Peer]) -> None:
    """Checks that the peers agree, and reports focus map cells a second against them, and on all cores."""
    poses, world, settings = views(LARGE, 8), simulation.world, simulation.scene.settings
    y, x = np.indices(MAP_SIZE[::-1]).reshape(2, -1, 1) + 0.5
    grids = [ray_grid(pose, 90, MAP_SIZE) for pose in poses]
    rays = [grid.corner + x * grid.across + y * grid.down for grid in grids]
    rays = [fan / np.linalg.norm(fan, axis=1, keepdims=True) for fan in rays]

    def ours(cores: int) -> list:
        return [map_focus(world, pose, settings, cores=cores) for pose in poses]

    def theirs(peer: Peer) -> list:
        return [peer.from_one_eye(np.array(pose.location), fan) for pose, fan in zip(poses, rays, strict=True)]

    slots = []
    for our_map in ours(1):
        target_slots = np.array([*(primitive.slot for primitive in our_map.targets), -1, -1])
        slots.append(target_slots[our_map.cells.ravel()])
    for peer in peers:
        # A dresser's body stands in for its first drawer when no drawer is in the sphere.
        picks = np.array(theirs(peer))
        bodies = (picks >= 0) & ~peer.target_mesh[picks] & np.roll(peer.target_mesh, -1)[picks]
        check_agreement(peer, picks + (bodies & (peer.owner[picks] == np.roll(peer.owner, -1)[picks])), np.array(slots))
    works = partial(ours, 1), partial(ours, core_count()), *(partial(theirs, peer) for peer in peers)
    on_one, on_all, *seconds = median_seconds(*works)
    compare_rates("focus map cells a second, one core", len(poses) * len(x), on_one, peers, seconds, 40)
    rates = (f"{len(poses) * len(x) / elapsed:,.0f}" for elapsed in (on_all, on_one))
    report(f"the same on {core_count()} cores", next(rates), f"{next(rates)} on one", on_all / on_one, at_most=1 / 1.7)


def explained(large: Simulation, small: Simulation) -> None:
    """Reports the time for one resolve with its text, in the large level against the small one."""

    def explain(simulation: Simulation, poses: list) -> None:
        for pose in poses:
            decision_text(decide(simulation.resolver, pose, simulation.scene.settings), simulation.world)

    count = 500
    seconds = best_seconds(partial(explain, large, views(LARGE, count)), partial(explain, small, views(SMALL, count)))
    ours, against = (f"{elapsed / count * 1e6:.0f} µs" for elapsed in seconds)
    report(
        "one explained resolve, 100,000 primitives", ours, f"{against} at 1,000", seconds[0] / seconds[1], at_most=1.5
    )


def main() -> None:
    """Generates the levels, and reports the explained resolve, the resolves from many eyes and the focus map."""
    with tempfile.TemporaryDirectory() as folder:
        large, small = (Simulation(load_scene(write_level(size, Path(folder)))) for size in (LARGE, SMALL))
        furnished = Simulation(load_scene(write_level(LARGE, Path(folder), furnished_level)))
    explained(large, small)
    peers = [Bullet(large.world), TrimeshEmbree(large.world)]
    many_eyes(large, peers, "boxes", 25)
    focus_map(large, peers)
    many_eyes(furnished, [Bullet(furnished.world), TrimeshEmbree(furnished.world)], "furnished primitives", 25)


if __name__ == "__main__":
    main()
