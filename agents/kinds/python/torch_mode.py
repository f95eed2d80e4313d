"""Runs a bot's PyTorch models in evaluation mode, whichever mode they were left in."""

import gc
import sys
import warnings
from typing import Any

NOTICE = (
    "Its PyTorch model was in training mode, where dropout and batch norm change its answers. It is graded "
    "in evaluation mode. Call model.eval() wherever it plays for real."
)
_LAYERS_MODULE = "torch.nn.modules.module"
_LAYERS_WITH_MODES = ("Dropout", "BatchNorm")


class EvaluationMode:
    """From `start` to `restore`, each model is switched just before it runs. No other model is touched."""

    def __init__(self) -> None:
        self._hook: Any = None
        self._switched: set[Any] = set()
        self._has_seen_model = self._is_settled = False
        self.mattered = False
        """Whether a layer that acts differently in training was switched."""

    def start(self) -> None:
        """Begin to switch models, if the bot has imported PyTorch by now."""
        if not self._is_settled and self._hook is None and (layers := sys.modules.get(_LAYERS_MODULE)):
            warnings.filterwarnings(
                "ignore", message=r"Using `torch.compile\(module\)` when there are global"
            )
            self._hook = layers.register_module_forward_pre_hook(self._switch)

    def settle(self) -> None:
        """Once a model has run, switch all in this process for good, and remove the slow hook."""
        if self._has_seen_model and not self._is_settled:
            self._is_settled = True
            self._hook.remove()
            mattered, base = self.mattered, sys.modules[_LAYERS_MODULE].Module
            for model in gc.get_objects():
                if issubclass(type(model), base):
                    self._switch(model, ())
            self.mattered = mattered  # The other models may never be used.

    def restore(self) -> None:
        """Put each layer back in its mode, so that a training loop can go on."""
        if self._hook is not None:
            self._hook.remove()
            self._hook = None
        while self._switched:
            self._switched.pop().training = True

    def _switch(self, model: Any, _inputs: Any) -> None:
        self._has_seen_model = True
        if not getattr(model, "training", False):
            return
        for layer in model.modules():
            if getattr(layer, "training", False):
                layer.training = False
                self._switched.add(layer)
                # TorchScript keeps the name of a layer's class apart.
                name = getattr(layer, "original_name", type(layer).__name__)
                self.mattered = self.mattered or any(part in name for part in _LAYERS_WITH_MODES)
