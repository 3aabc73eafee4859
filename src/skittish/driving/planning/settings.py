"""The planner's tuned numbers. Costs are in seconds, so that each reads as time lost."""

from typing import NamedTuple


class SteeringSettings(NamedTuple):
    """The feedback law that turns a plan into velocities, in rollouts and on the base alike."""

    gain: float = 2.5  # rad/s for each radian of error in heading
    braking: float = 0.7  # the share of its deceleration that the base plans to use
    preview: float = 0.5  # s ahead at which it feels for walls
    cushion: float = 0.2  # m from a wall within which it turns along it
    creep: float = 0.1  # m/s that it may keep when it feels a wall
    lookahead: float = 0.8  # s ahead along the route at which it aims
    docking: float = 0.5  # m from a target within which it heads straight there
    there: float = 0.25  # m from the route's end at which a rollout has arrived


class MotionCosts(NamedTuple):
    wall: float = 1.0  # s for each second spent brushing a wall
    wall_berth: float = 0.12  # m beyond the least clearance at which that begins
    roughness: float = 0.05  # s for each (m/s)² of change in velocity within a step
    swerve: float = 0.055  # s for each (m/s)² by which the intended velocity differs from the last
    foresight: float = 0.9  # s in which the weight of those falls by e
    idling: float = 0.2  # s for each metre driven with nowhere to go
    loyalty: float = 0.01  # s by which a variation must beat the plan in hand, and that the plain route


class PasserCosts(NamedTuple):
    collision: float = 38.0  # s for each second of certain contact
    berth: float = 0.06  # m from a mover at which that begins, if its place is certain
    deviations: float = 2.0  # standard deviations of a forecast that are added to the berth
    depth: float = 2.0  # how steeply the cost goes on rising where bodies overlap
    foresight: float = 1.05  # s in which its weight falls by e, as later steps may yet avoid it
    hemmed_foresight: float = 4.0  # s: the same against a wall, where they may not
    elbow_room: float = 0.75  # m from a wall at which it is in the open
    lingering: float = 0.5  # s after arriving for which passers-by still count

    surprise: float = 8.5  # s for each second of full exposure, for each m/s² of unrest
    wariness: float = 2.0  # s in which its weight falls by e
    sidestep: float = 0.25  # s that a holonomic base needs to get out of the way
    turn_away: float = 1.3  # s: the same for one that has to turn first
    nose: float = 1.1  # m by which the zone of such a base lies ahead of it
    lead: float = 0.25  # s for which a mover that swerves first keeps on
    nimbleness: float = 0.35  # the share by which exposure is less at top speed
    cornered: float = 1.5  # the share by which it is more against a wall


class HunterCosts(NamedTuple):
    capture: float = 200.0  # s for being caught at once
    foresight: float = 11.0  # s in which that falls by e
    berth: float = 0.18  # m from a hunter at which a chance of it begins
    drift: float = 0.02  # m/s by which that berth grows
    graze: float = 0.8  # the chance, where a rollout has the bodies just touch
    depth: float = 0.5  # how steeply it goes on rising where they overlap


class ThreatSettings(NamedTuple):
    """Which movers are rolled out as hunters, and how."""

    suspicion: float = 0.12  # hostility from which a mover's pursuit begins to count
    conviction: float = 0.45  # hostility from which it counts in full
    match: float = 1.15  # of the base's top speed: the fastest hunter that it can hope to outplay
    fatalism: float = 30.0  # added to the power of its hostility, for each base's speed by which it is faster still
    least_chance: float = 0.15  # of a way of hunting, for it to be rolled out
    least_pace: float = 0.5  # of the robot's top speed: what a hunter is supposed capable of, at the least
    agility: float = 2.5  # m/s², likewise


class PlanningSettings(NamedTuple):
    """How far and how hard the planner looks. Work is counted in steps of rollouts."""

    step: float = 0.25  # s, of a rollout
    stride: float = 1.5  # radii that the base may cover in one, as more would carry it through a thin wall
    shortest_step: float = 0.1  # s, however fast it is
    horizon: float = 5.5  # s among passers-by
    hunter_horizon: float = 17.0  # s when something hunts: long enough to lure it round a block
    dash: float = 2.0  # s; with a hunter so close, slowing for the goal would let it strike first
    calm_budget: int = 5_000  # the most work in one call, with no danger
    full_budget: int = 80_000  # the same at a danger of 1
    portion: int = 3_000  # work between looks at the clock and the risk
    acceptable: float = 5.0  # s of risk at which a search ends before its budget does
    negligible: float = 0.05  # s of risk below which the plain route is taken without a search


class Costs(NamedTuple):
    motion: MotionCosts
    passers: PasserCosts
    hunters: HunterCosts
