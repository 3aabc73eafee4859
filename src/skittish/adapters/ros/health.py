"""What the node says of itself, in `/diagnostics` and the log."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from skittish.adapters.ros.bridge import Report
from skittish.adapters.ros.tasks import Outcome


class Health(NamedTuple):
    level: str  # OK, WARN or ERROR, as in a DiagnosticStatus
    message: str


def cause_of_stop(report: Report, last: Outcome) -> str:
    """Why the robot stands: what holds it up or, with no task, how the last one ended."""
    if report.task is None:
        return report.fault or last.reason
    return report.fault or ("a mover is in the way" if report.mode == "freeze" else "")


def wiring_faults(publishers: Sequence[Any], subscribers: Sequence[Any], node: tuple[str, str], kind: str) -> list[str]:
    """What is amiss on `cmd_vel`, from its `TopicEndpointInfo`s, our namespace and name, and the type that we send."""
    faults, nodes = [], [(end.node_namespace, end.node_name) for end in publishers]
    if node in nodes:
        nodes.remove(node)  # once only: a second copy of this node is a rival too
    if nodes:
        names = ", ".join(sorted({f"{space.rstrip('/')}/{name}" for space, name in nodes}))
        faults.append(f"cmd_vel is also published by {names}, whose commands would fight ours")
    kinds = {end.topic_type.rpartition("/")[2] for end in subscribers}
    if kind not in kinds:
        other = "Twist" if kind == "TwistStamped" else "TwistStamped"
        advice = (
            f"set stamped:={str(other != 'Twist').lower()} to send {other}" if other in kinds else "is the base on?"
        )
        faults.append(f"nothing takes cmd_vel as {kind}; {advice}")
    return faults


def diagnose(report: Report | None, wiring: Sequence[str]) -> Health:
    if report is None:
        return Health("WARN", "the clock has not run yet; with use_sim_time, is /clock published?")
    if report.fault or wiring:
        level = "ERROR" if report.fault and report.task is not None else "WARN"
        return Health(level, ". ".join(filter(None, (report.fault, *wiring))))
    return Health("OK", report.mode)
