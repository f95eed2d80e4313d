"""Hiding the secrets and the user's folders that files from an earlier release may hold, as they are read."""

import functools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...agents.specs.secret_options import hidden, secrets_of
from ...engine.private_paths import without_private_folders
from ...engine.redaction import HIDDEN, TELLING_LENGTH, hide_settings, hide_values, replace_settings

_ERROR_FIELD = "detail"


class StoredSecrets:
    """The secrets in the specs of a manifest or a baseline."""

    def __init__(self, document: Any) -> None:
        tables = document if isinstance(document, dict) else {}
        listed = tables.get("specs") or tables.get("agents")
        specs = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        self.values = sorted(secrets_of([[spec.get("options"), spec.get("spec")] for spec in specs]), key=len)
        labels = {str(spec.get("agent")) for spec in specs}
        # Agents whose labels differ only in a secret must stay apart.
        self._is_numbered = len(set(map(hide_settings, labels))) < len(labels)
        self._masks: dict[str, str] = {}
        self._text = functools.lru_cache(1024)(self._hidden_text)
        for label in sorted(labels):
            self._text(label)

    def removed_from(self, value: Any, field: str = "") -> Any:
        """Return JSON data, or a journal's row, without the secrets."""
        if isinstance(value, dict):
            table = hidden(value) if field == "options" else value
            return {self._text(key): self.removed_from(each, key) for key, each in table.items()}
        if isinstance(value, list):
            return [self.removed_from(each, field) for each in value]
        if not isinstance(value, str):
            return value
        return hide_values(value, self.values) if field == _ERROR_FIELD else self._text(value)

    def _hidden_text(self, text: str) -> str:
        # A short secret may equal a move or a position, so it is hidden only after its option's name.
        for secret in reversed(self.values):
            if len(secret) >= TELLING_LENGTH:
                text = text.replace(secret, self._mask(secret))
        return replace_settings(text, lambda _, value: self._mask(value) if value in self.values else value)

    def _mask(self, secret: str) -> str:
        return self._masks.setdefault(secret, f"#{len(self._masks) + 1}") if self._is_numbered else HIDDEN


def secrets_of_manifest(candidates: Iterable[Path]) -> StoredSecrets:
    """Return the secrets of the first manifest that can be read. Its own reader reports a damaged one."""
    for path in candidates:
        try:
            return StoredSecrets(json.loads(path.read_bytes()))
        except (OSError, ValueError, RecursionError):
            continue
    return StoredSecrets(None)


def with_short_error(fields: dict[str, Any]) -> dict[str, Any]:
    """Take the user's folders out of the bot's error among these fields, in place."""
    if (error := fields.get(_ERROR_FIELD)) and isinstance(error, str):
        fields[_ERROR_FIELD] = without_private_folders(error)
    return fields
