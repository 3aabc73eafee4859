"""Perception: what a scan costs, how well movers are tracked from each sensor, and what it makes of real recordings."""

import os
import time
from pathlib import Path

import numpy as np
from scipy import ndimage

import skittish as sk
from benchmarks.timing import duration, print_table
from skittish.driving.mapping import Floor
from skittish.driving.perception.lidar import ScanProcessor
from skittish.driving.scan import checked
from skittish.driving.settings import Tuning
from skittish.driving.tracking.tracker import MoverTracker

CHASSIS = sk.Chassis(max_speed=0.6)
GAMES = 8
STEPS = 200
NEAR = 4.0  # m within which movers are scored
SAME = 0.6  # m within which a track is taken for a mover's


def scan_time(beams: int, reach: float, mapped: bool) -> float:
    """The mean CPU seconds in which a scan is tracked and mapped, and clearance brought up to date."""
    game = sk.deal("warehouse", size=60, chassis=CHASSIS, opponents=8, kinds="person", lidar=sk.Lidar(beams, reach))
    grid = game.grid if mapped else game.grid.replace(np.full(game.grid.occupancy.shape, -1))
    world, driver = sk.DriveSimulator(game), sk.Driver(game.grid, game.goal, CHASSIS)
    floor, tracker, lidar, spent = Floor(grid), MoverTracker(0.25), ScanProcessor(CHASSIS.radius, 0.25, Tuning()), []
    while world.outcome is None and len(spent) < STEPS:
        now, (x, y, heading), _, scan = reading = world.sense()[:4]
        began = time.thread_time()
        tracker.advance(now)
        lidar.take_in(floor, tracker, now, checked(scan), complex(x, y), heading)
        tracker.forget()
        floor.clearance(complex(x, y))
        spent.append(time.thread_time() - began)
        world.step(driver.step(*reading))
    return float(np.mean(spent[1:]))


def accuracy(**sensors: object) -> tuple[str, ...]:
    """The share of near movers that are tracked, hidden or not; the errors of those; and phantoms a step."""
    found, misplaced, misjudged, phantoms = [], [], [], []
    for seed in range(GAMES):
        rules = {"opponents": 8, "kinds": "person", "pose_noise": 0.02, "limit": STEPS / 10}
        trace = sk.run(sk.deal("scatter", seed, chassis=CHASSIS, **rules, **sensors), seed=seed)
        truth, robot = trace.hazards @ (1, 1j), trace.robots[:, 0, :2] @ (1, 1j)
        for tick in range(10, trace.ticks):
            movers = trace.decisions[tick][0].movers
            at, velocity = np.array([(complex(*m.at), complex(*m.velocity)) for m in movers]).reshape(-1, 2).T
            apart = abs(at[:, None] - truth[tick])
            phantoms.append(((apart.min(axis=1) > SAME) & (abs(at - robot[tick]) < NEAR)).sum())
            for mover in np.flatnonzero(abs(truth[tick] - robot[tick]) < NEAR):
                found.append(apart[:, mover].min(initial=np.inf) < SAME)
                if found[-1]:
                    track, motion = apart[:, mover].argmin(), (truth[tick, mover] - truth[tick - 1, mover]) * 10
                    misplaced.append(apart[track, mover])
                    misjudged.append(abs(velocity[track] - motion))
    errors = f"{100 * np.median(misplaced):.1f} cm", f"{np.median(misjudged):.2f} m/s"
    return f"{np.mean(found):.0%}", *errors, f"{np.mean(phantoms):.3f}"


def replay(bag: Path) -> tuple[float, float, float]:
    """The share of legs that have a mover near, its median speed, and phantoms a scan, for a lidar at rest.

    With hindsight, a leg is four beams or more that end in 15 cm squares where under a tenth of the scans do. A phantom
    is a mover with no such echo within 1.5 m in the last twenty scans.
    """
    from rosbags.highlevel import AnyReader

    with AnyReader([bag]) as reader:
        scans = [(stamp / 1e9, reader.deserialize(raw, link.msgtype)) for link, stamp, raw in reader.messages()]
    began, first = scans[0]
    ranges = np.array([scan.ranges for _, scan in scans], np.float64)
    heard = (ranges > max(first.range_min, 0.2)) & (ranges < first.range_max)
    angles = first.angle_min + first.angle_increment * np.arange(ranges.shape[1])
    points = np.where(heard, ranges, 0) * np.exp(1j * angles)
    squares = np.unique(np.round(points / 0.15), return_inverse=True)[1].reshape(points.shape)
    usual = np.bincount(np.concatenate([np.unique(row) for row in squares])) > len(scans) / 10
    passing = heard & ~usual[squares]
    driver = sk.Driver(sk.Grid.unmapped(480, 480, resolution=0.05, origin=(-12, -12, 0)), (0, 0), sk.Chassis(0.15))
    speeds, phantoms = [], 0
    for i, (stamp, scan) in enumerate(scans):
        sweep = sk.Scan(scan.ranges, scan.angle_min, scan.angle_increment, scan.range_max, scan.range_min)
        movers = {
            complex(*m.at): np.hypot(*m.velocity) for m in driver.step(stamp - began, (0, 0, 0), (), sweep).movers
        }
        if i >= 20:
            lately = points[i - 20 : i + 1][passing[i - 20 : i + 1]]
            phantoms += sum(abs(lately - at).min(initial=np.inf) > 1.5 for at in movers)
            runs = (points[i][run] for run in ndimage.find_objects(ndimage.label(passing[i])[0]))
            for leg in (run[len(run) // 2] for run in runs if len(run) >= 4 and 1 < abs(run[0]) < NEAR):
                speeds.append(next((speed for at, speed in movers.items() if abs(at - leg) < SAME), np.nan))
    return float(np.isfinite(speeds).mean()), float(np.nanmedian(speeds)), phantoms / len(scans)


def main() -> None:
    lidars = (180, 8), (360, 8), (1500, 12)
    rows = [(*lidar, *(duration(scan_time(*lidar, mapped)) for mapped in (True, False))) for lidar in lidars]
    print_table("CPU time of a scan", ["Beams", "Range, m", "With a map", "Without"], rows)
    tracker = sk.Tracker(noise=0.05, dropout=0.1)
    senses = {"Lidar": {"tracker": None}, "Tracker": {"tracker": tracker, "lidar": None}, "Both": {"tracker": tracker}}
    rows = [(name, *accuracy(**sensors)) for name, sensors in senses.items()]
    print_table(f"People within {NEAR:g} m", ["Sensor", "Tracked", "Place", "Velocity", "Phantoms a step"], rows)
    if folder := os.environ.get("SKITTISH_SCANS"):
        scores = {bag.name: replay(bag) for bag in sorted(Path(folder).glob("*.bag"))}
        rows = [
            (name, f"{found:.1%}", f"{speed:.2f}", f"{false:.3f}") for name, (found, speed, false) in scores.items()
        ]
        print_table("Recordings", ["Bag", "Legs found", "Their speed, m/s", "Phantoms a scan"], rows)
