"""A module of `nn/` by its name and settings, so that a config can be read without torch."""

from importlib import import_module
from typing import Any

from thinc.compat import has_torch

# The stages that the engine can run too.
BILSTM = "default.bilstm.BiLSTM"
BILUO_DECODER = "default.biluo_decoder.BiluoDecoder"
BOUNDARY_PROPOSER = "default.boundary_proposer.BoundaryProposer"
POOLED_CLASSIFIER = "default.pooled_classifier.PooledClassifier"
PROPOSE_CLASSIFY = "propose_classify.ProposeClassify"


class Recipe:
    """Like `functools.partial`, but the class is imported only when the recipe is called."""

    def __init__(self, name: str, /, **settings: Any) -> None:
        """`name` is the class's path under `nn/`, and `settings` are arguments for it."""
        self.name = name
        self.settings = settings

    def changed(self, **settings: Any) -> "Recipe":
        return Recipe(self.name, **self.settings | settings)

    def __call__(self, *arguments: Any, **more_settings: Any) -> Any:
        module, _, class_name = self.name.rpartition(".")
        make = getattr(import_module(f"..nn.{module}", __package__), class_name)
        return make(*arguments, **self.settings, **more_settings)


def settings_of(stage: object, name: str) -> dict[str, Any] | None:
    """The stage's settings, if it is the recipe of that name."""
    return stage.settings if isinstance(stage, Recipe) and stage.name == name else None


def require_torch(purpose: str = "Training") -> None:
    if not has_torch:
        raise ImportError(
            f"{purpose} needs PyTorch, which is not installed. Run: pip install torch"
        )
