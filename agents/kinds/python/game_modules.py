"""Rebuilds positions inside the host, as objects of the game's own classes."""

import io
import pickle
import sys
from collections.abc import Sequence
from functools import reduce
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from ....engine.game import Game
from ....engine.hosting.importer import file_of


class GameModules:
    """Makes a bot that imports the rules get the same classes as its positions. Create it before the bot."""

    def __init__(self, game: Game) -> None:
        self._game = game
        loaded = list(sys.modules.items()) if game.files else []
        self._by_name = {name: module for name, module in loaded if file_of(module) in game.files}
        self._by_file = {file_of(module): module for module in self._by_name.values()}
        if self._by_name:
            sys.meta_path.insert(0, self)

    def position(self, sent: bytes | str) -> Any:
        """Return a position of the game's class, even if `bots/nim.py` has replaced `games/nim.py`."""
        if isinstance(sent, str):
            return self._game.own(self._game.read(sent))
        return _Unpickler(sent, self._by_name).load() if self._by_name else pickle.loads(sent)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None, /) -> ModuleSpec | None:
        """Act as an import finder, so that `import games.nim` gets the module that was loaded as `nim`."""
        found = PathFinder.find_spec(name, path)
        module = self._by_file.get(Path(found.origin).resolve()) if found and found.origin else None
        return ModuleSpec(name, self, loader_state=module) if module else None  # pyright: ignore[reportArgumentType]

    def create_module(self, spec: ModuleSpec) -> None:
        """Act as that module's loader, without the base class in `importlib.abc`, which is slow to import."""

    def exec_module(self, module: Any) -> None:
        sys.modules[module.__name__] = module.__spec__.loader_state


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, modules: dict[str, ModuleType]) -> None:
        super().__init__(io.BytesIO(data))
        self._modules = modules

    def find_class(self, module: str, name: str, /) -> Any:
        if module in self._modules:
            return reduce(getattr, name.split("."), self._modules[module])
        return super().find_class(module, name)
