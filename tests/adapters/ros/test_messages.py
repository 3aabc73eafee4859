import math

import numpy as np
import pytest

import skittish as sk
from skittish.adapters.ros import messages
from skittish.driving.records import Mover
from tests.adapters.ros.robot import Message, grid_message, pose_message


def test_a_grid_starts_at_the_bottom_and_keeps_its_frame():
    grid = messages.read_grid(grid_message(Message(), [[100, 0, 25], [-1, 26, 1]], 0.5, (1, 2, math.pi / 2)), 25)
    assert grid.occupancy.tolist() == [[-1, 26, 0], [100, 0, 0]]
    assert grid.to_world((0, 1)) == pytest.approx((0.75, 2.25))

    messages.write_grid(written := grid_message(Message(), [[0]]), grid)
    assert list(written.data) == [100, 0, 0, -1, 26, 0]
    assert (written.info.width, written.info.height, written.info.resolution) == (3, 2, 0.5)
    assert messages.read_pose(written.info.origin) == pytest.approx((1, 2, math.pi / 2))


def test_a_grid_of_the_wrong_length_is_refused():
    message = grid_message(Message(), [[0, 0]])
    message.data.append(0)
    with pytest.raises(sk.SkittishError, match="2x1, but holds 3"):
        messages.read_grid(message, 25)


def test_a_grid_whose_orientation_was_left_unset_is_not_turned():
    message = grid_message(Message(), [[0]], origin=(1, 2, 0))
    message.info.origin.orientation.w = 0.0
    assert messages.read_grid(message, 25).origin == (1, 2, 0)


@pytest.mark.parametrize(("scale", "heading"), [(1, 2.5), (-1, 2.5), (3, 2.5), (0, math.nan), (math.inf, math.nan)])
def test_a_heading_does_not_depend_on_the_quaternions_sign_or_length(scale, heading):
    pose = pose_message(Message(), 1, 2, 2.5).pose
    pose.orientation.z *= scale
    pose.orientation.w *= scale
    assert messages.read_pose(pose) == pytest.approx((1, 2, heading), nan_ok=True)


@pytest.mark.parametrize("count", [0, 3])
def test_a_path_faces_along_itself(count):
    points = np.column_stack((np.zeros(count), np.arange(count)))
    messages.write_path(path := Message(), points, lambda: pose_message(Message()))
    assert [messages.read_pose(each.pose) for each in path.poses] == [
        pytest.approx((0, y, math.pi / 2)) for y in range(count)
    ]


def test_markers_wipe_the_last_and_show_body_hostility_and_forecast():
    class Marker(Message):
        CYLINDER, LINE_STRIP, TEXT_VIEW_FACING, DELETEALL = "cylinder", "line", "text", "wipe"

    hunter = Mover((1.0, 2.0), (1.0, 0.0), 0.3, 0.9, np.array([[2.0, 2.0]]), np.ones(1), np.ones(1), 7, 0.0)
    wipe, body, label, forecast = messages.mover_markers([hunter], "header", Marker, Message)
    assert (wipe.action, body.type, label.text) == ("wipe", "cylinder", "90%")
    assert (body.pose.position.x, body.pose.position.y, body.scale.x) == (1, 2, 0.6)
    assert body.color.r > body.color.b
    assert [(point.x, point.y) for point in forecast.points] == [(1, 2), (2, 2)]
