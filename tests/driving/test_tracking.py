import numpy as np
import pytest

from skittish.driving.tracking.settings import TrackingSettings
from skittish.driving.tracking.tracker import MoverTracker
from skittish.driving.tracking.tracks import INTRUDING, sighted


def step(tracker, now, places, names=(), time=None, **fields):
    sightings = sighted(np.array(places, complex))
    for name, value in fields.items():
        sightings[name] = value
    tracker.advance(now)
    tracker.observe(now if time is None else time, sightings, names)
    tracker.forget()
    return tracker.tracks


def test_it_is_the_textbook_kalman_filter():
    tracker, settings, rng = MoverTracker(0.3), TrackingSettings(), np.random.default_rng(0)
    state, covariance = np.zeros(2), np.diag([1.0, settings.first_speed**2])
    move, push = np.array([[1, 0.1], [0, 1]]), settings.manoeuvring * np.array([[1e-3 / 3, 5e-3], [5e-3, 0.1]])
    for tick, x in enumerate(np.arange(20) / 10 + rng.normal(0, 0.03, 20)):
        if tick:
            state, covariance = move @ state, move @ covariance @ move.T + push
        else:
            state[0] = x
        gain = covariance[0] / (covariance[0, 0] + 0.05**2)
        state, covariance = state + gain * (x - state[0]), covariance - np.outer(gain, covariance[0])
        tracks = step(tracker, tick / 10, [x], proof=INTRUDING, noise=0.05)
    assert (tracks["at"][0], tracks["velocity"][0]) == pytest.approx(tuple(state))


@pytest.mark.parametrize("count", [63, 64, 640])
def test_shuffled_sightings_keep_their_tracks(count):
    tracker, rng = MoverTracker(0.3), np.random.default_rng(0)
    starts, velocities = 2.0 * np.arange(count), np.exp(7j * rng.random(count))
    step(tracker, 0, starts)
    for tick in range(1, 6):
        tracks = step(tracker, tick / 10, rng.permutation(starts + velocities * tick / 10))
    assert tracks["number"].tolist() == list(range(count))
    assert tracks["velocity"] == pytest.approx(velocities, abs=0.05)


def test_a_late_sighting_is_carried_forward():
    tracker = MoverTracker(0.3)
    for tick in range(20):
        tracks = step(tracker, tick / 10, [tick / 10 - 0.1], time=tick / 10 - 0.1)
    assert tracks["at"] == pytest.approx([1.9], abs=0.01)


def test_numbers_rise_though_candidates_are_confirmed_out_of_turn():
    tracker = MoverTracker(0.3)
    for tick in range(8):
        tracks = step(tracker, tick / 10, [max(tick - 4, 0) / 10, 5 + tick / 10], proof=INTRUDING, noise=0.03)
    assert tracks["number"].tolist() == [0, 1]
    assert tracks["at"][0].real > 5


def test_ids_outweigh_places_and_a_given_radius_outweighs_a_measured_one():
    tracker = MoverTracker(0.3)
    step(tracker, 0.0, [0, 0.5], ["a", "b"], radius=[0.4, 0.5])
    step(tracker, 0.1, [0, 0.5], ["b", "a"])
    tracks = step(tracker, 0.1, tracker.tracks["at"], proof=INTRUDING, noise=0.03, radius=0.2, sized=True)
    assert [tracker.names[number] for number in tracks["number"]] == ["a", "b"]
    assert tracks["radius"].tolist() == [0.4, 0.5]
    assert tracks["at"][0].real > tracks["at"][1].real


def test_a_new_id_is_a_new_mover_even_in_an_old_ones_place():
    tracker = MoverTracker(0.3)
    step(tracker, 0.0, [0], ["a"])
    step(tracker, 0.1, [0], ["b"])
    assert tracker.names == {0: "a", 1: "b"}


def test_a_track_that_is_unseen_for_its_memory_is_dropped_with_its_id():
    tracker = MoverTracker(0.3)
    step(tracker, 0.0, [0], ["a"])["memory"] = 1.0
    assert [len(step(tracker, now, [])) for now in (0.9, 1.1)] == [1, 0]
    assert not tracker.names


def test_a_jump_turns_velocities_too():
    tracker = MoverTracker(0.3)
    [before] = step(tracker, 0.0, [2], velocity=1, has_velocity=True).copy()
    tracker.shift(1j, 5 + 0j)
    assert (tracker.tracks["at"][0], tracker.tracks["velocity"][0]) == pytest.approx((5 + 2j, 1j * before["velocity"]))
