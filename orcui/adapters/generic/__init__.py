"""Any other CLI, and a user's own loop script."""

from orcui.adapters.generic.adapter import Generic

ADAPTER = Generic()
