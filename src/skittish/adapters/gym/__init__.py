"""Games as Gymnasium environments; navigators as policies in them; and policies as navigators."""

from skittish.errors import require_extra

require_extra("gymnasium", "gym")

from skittish.adapters.gym.players import as_controller, as_navigator  # noqa: E402
from skittish.adapters.gym.policy import NavigatorPolicy  # noqa: E402

__all__ = ["NavigatorPolicy", "as_controller", "as_navigator"]
