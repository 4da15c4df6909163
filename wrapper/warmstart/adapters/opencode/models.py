"""Which model writes a summary. Each is named PROVIDER/MODEL."""

from warmstart.adapters.opencode.source import models_used
from warmstart.errors import WarmstartError


def model_for(chosen: str, small: str, transcript: str) -> str:
    """The first of `chosen`, `small` and the session's last model. It must be of the provider that held the session."""
    if not transcript:
        return chosen or small
    used = models_used(transcript)
    providers = {_provider(model) for model in used}
    if len(providers) != 1:
        raise WarmstartError("the session was not held by just one provider, so nothing was sent")
    if chosen and _provider(chosen) not in providers:
        raise WarmstartError(
            f"`refine_model` is not of {_provider(used[-1])}, which held the session; nothing was sent"
        )
    if chosen:
        return chosen
    if _provider(small) in providers:
        return small
    return used[-1]


def _provider(model: str) -> str:
    return model.partition("/")[0]
