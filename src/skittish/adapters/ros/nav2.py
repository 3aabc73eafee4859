"""The actions and services by which Nav2's clients know it: RViz's panel, `nav2_simple_commander`, and others."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import FollowWaypoints, NavigateThroughPoses, NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap, ManageLifecycleNodes
from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from skittish.adapters.ros.gate import Gate
from skittish.adapters.ros.messages import write_duration, write_pose
from skittish.adapters.ros.tasks import Progress, Task, along_waypoints, through_poses, to_pose

_FAILED = 200  # the UNKNOWN of Nav2's planner, whose codes its navigators pass on; Jazzy's have none of their own
_RESULT_TIMEOUT = 900  # s for which a result can be fetched, as in Nav2

Describe = Callable[[Task, Progress, Any], Any]  # a task, its progress and the time, to an action's feedback


class Nav2Facade:
    """Stands where `bt_navigator`, `waypoint_follower` and their lifecycle manager would.

    Args:
        is_ready: Whether a goal could be driven to now.
    """

    def __init__(self, node: Node, gate: Gate, is_ready: Callable[[], bool]) -> None:
        self._gate, self._is_ready = gate, is_ready
        self._actions = [
            _Action(node, gate, NavigateToPose, "navigate_to_pose", to_pose, _to_pose_feedback),
            _Action(node, gate, NavigateThroughPoses, "navigate_through_poses", through_poses, _through_poses_feedback),
            _Action(node, gate, FollowWaypoints, "follow_waypoints", along_waypoints, _waypoints_feedback),
        ]
        node.create_service(GetState, "bt_navigator/get_state", self._get_state)
        node.create_service(Trigger, "lifecycle_manager_navigation/is_active", self._is_active)
        node.create_service(ManageLifecycleNodes, "lifecycle_manager_navigation/manage_nodes", self._manage)
        for costmap in ("global_costmap", "local_costmap"):  # there are none to clear, but a client would wait for ever
            node.create_service(ClearEntireCostmap, f"{costmap}/clear_entirely_{costmap}", lambda _, response: response)

    def update(self) -> bool:
        """Send feedback, and the results of goals that have ended. Returns whether any goal is still unanswered."""
        return sum(action.update() for action in self._actions) > 0

    def _get_state(self, request: Any, response: Any) -> Any:
        if self._is_ready() and not self._gate.closed:
            response.current_state = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        else:
            response.current_state = State(id=State.PRIMARY_STATE_INACTIVE, label="inactive")
        return response

    def _is_active(self, request: Any, response: Any) -> Any:
        response.success = not self._gate.closed  # RViz asks only once, and perhaps before there is a pose
        return response

    def _manage(self, request: Any, response: Any) -> Any:
        if request.command in (request.STARTUP, request.RESUME):
            self._gate.open()
        else:
            self._gate.close("navigation is paused or shut down; start it up or resume it")
        response.success = True
        return response


@dataclass
class _Goal:
    handle: Any
    task: Task
    ended: Future = field(default_factory=Future)
    told: Progress | None = None


class _Action:
    """One action server, whose goals become the gate's tasks."""

    def __init__(
        self, node: Node, gate: Gate, kind: Any, name: str, make_task: Callable[[Any], Task], describe: Describe
    ) -> None:
        self._node, self._gate, self._kind, self._make_task, self._describe = node, gate, kind, make_task, describe
        self._goals: dict[bytes, _Goal] = {}
        self._server = ActionServer(
            node,
            kind,
            name,
            self._execute,
            handle_accepted_callback=self._accept,
            cancel_callback=self._cancel,
            result_timeout=_RESULT_TIMEOUT,
        )

    def update(self) -> int:
        for goal in self._goals.values():
            if goal.task.outcome is not None:
                if not goal.ended.done():
                    goal.ended.set_result(goal.task.outcome)
            elif (progress := goal.task.progress) is not None and progress is not goal.told:
                goal.told, stamp = progress, self._node.get_clock().now().to_msg()
                goal.handle.publish_feedback(self._describe(goal.task, progress, stamp))
        return len(self._goals)

    def _accept(self, handle: Any) -> None:
        goal = self._goals[_key(handle)] = _Goal(handle, self._make_task(handle.request))
        self._gate.start(goal.task)
        handle.execute()

    def _cancel(self, handle: Any) -> CancelResponse:
        if goal := self._goals.get(_key(handle)):
            self._gate.end(goal.task, "cancelled")
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        succeeded, reason = await self._goals[_key(handle)].ended
        del self._goals[_key(handle)]
        if succeeded:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
            return self._kind.Result(error_code=_FAILED, error_msg=reason)
        return self._kind.Result()


def _key(handle: Any) -> bytes:
    return bytes(handle.goal_id.uuid)


def _to_pose_feedback(task: Task, progress: Progress, stamp: Any) -> Any:
    return _with_progress(NavigateToPose.Feedback(), progress, stamp)


def _through_poses_feedback(task: Task, progress: Progress, stamp: Any) -> Any:
    left = min(task.visits_left, 2**15 - 1)  # it is an int16
    return _with_progress(NavigateThroughPoses.Feedback(number_of_poses_remaining=left), progress, stamp)


def _waypoints_feedback(task: Task, progress: Progress, stamp: Any) -> Any:
    return FollowWaypoints.Feedback(current_waypoint=task.index)


def _with_progress(feedback: Any, progress: Progress, stamp: Any) -> Any:
    feedback.current_pose.header.frame_id, feedback.current_pose.header.stamp = progress.frame, stamp
    write_pose(feedback.current_pose.pose, progress.pose)
    write_duration(feedback.navigation_time, progress.elapsed)
    write_duration(feedback.estimated_time_remaining, progress.remaining)
    feedback.distance_remaining = float(progress.distance)
    return feedback
