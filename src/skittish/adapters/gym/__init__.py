"""Games as Gymnasium environments, and navigators as policies in them."""

from skittish.errors import require_extra

require_extra("gymnasium", "gym")

from skittish.adapters.gym.policy import NavigatorPolicy  # noqa: E402

__all__ = ["NavigatorPolicy"]
