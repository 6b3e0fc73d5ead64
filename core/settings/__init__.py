"""Settings: handrail.toml, overridden by files in a secrets folder, then by HANDRAIL_* variables."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    NestedSecretsSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from core.errors import HandrailError
from core.settings.alerts import Database, Paging, Queue, Referrals, Retention, Sample
from core.settings.console import Console
from core.settings.models import Models
from core.settings.pipeline import Kafka, Pipeline
from core.settings.sources import Sources


# Postgres refuses to run as root, and no other user can enter root's home.
def _default_home() -> Path:
    return Path("/var/lib/handrail") if os.geteuid() == 0 else platformdirs.user_data_path("handrail")


def _default_cache() -> Path:
    return Path("/var/cache/handrail") if os.geteuid() == 0 else platformdirs.user_cache_path("handrail")


def config_file() -> Path:
    """HANDRAIL_CONFIG, or handrail.toml in the working folder, or else in the home."""
    if named := os.environ.get("HANDRAIL_CONFIG"):
        if not Path(named).is_file():
            raise HandrailError(f"HANDRAIL_CONFIG names {named}, which is not a file: correct or unset it.")
        return Path(named)
    here = Path("handrail.toml")
    return here if here.exists() else Path(os.environ.get("HANDRAIL_HOME") or _default_home()) / here


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="HANDRAIL_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    home: Path = Field(default_factory=_default_home)
    """Holds state: the embedded database, the generated keys, and the dead letters of `handrail run`."""
    cache: Path = Field(default_factory=_default_cache)
    """Holds what can be fetched or built again: Postgres and the exported models."""
    database_url: SecretStr | None = None
    """A postgresql:// address. By default Handrail runs a server of its own in the home."""
    encryption_keys: SecretStr | None = None
    """Comma-separated. The first encrypts; the others still decrypt."""
    pseudonym_key: SecretStr | None = None
    """Matches posts to people. It must never change, or erased people would return."""

    database: Database = Field(default_factory=Database)
    kafka: Kafka = Field(default_factory=Kafka)
    pipeline: Pipeline = Field(default_factory=Pipeline)
    models: Models = Field(default_factory=Models)
    sources: Sources = Field(default_factory=Sources)
    queue: Queue = Field(default_factory=Queue)
    paging: Paging = Field(default_factory=Paging)
    referrals: Referrals = Field(default_factory=Referrals)
    sample: Sample = Field(default_factory=Sample)
    retention: Retention = Field(default_factory=Retention)
    console: Console = Field(default_factory=Console)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        secret_files = NestedSecretsSettingsSource(
            file_secret_settings,
            secrets_dir=os.environ.get("HANDRAIL_SECRETS_DIR"),
            secrets_dir_missing="error",
        )
        return init_settings, env_settings, secret_files, _TomlFile(settings_cls, config_file())


class _TomlFile(TomlConfigSettingsSource):
    def _read_file(self, file_path: Any) -> dict[str, Any]:
        # Windows editors put a byte order mark first.
        return tomllib.loads(file_path.read_text(encoding="utf-8-sig"))


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        faults = faults.replace("Extra inputs are not permitted", "there is no such setting")
        raise HandrailError(f"Bad setting, see docs/settings.md. {faults}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise HandrailError(f"{config_file()} is not TOML in UTF-8: {error}") from None
    except SettingsError as error:
        raise HandrailError(f"Bad setting, see docs/settings.md: {error}") from None
