from typing import Annotated, Literal, Self

from pydantic import Field, FilePath, PositiveFloat, PositiveInt, SecretStr, model_validator

from core.settings.section import CommaList, Section


class Kafka(Section):
    brokers: CommaList = []
    """host:port of one or more brokers. `handrail serve` needs them; `handrail run` does not."""
    prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]*$")] = ""
    """Goes before every topic's and consumer group's name, so that installations can share brokers."""
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] | None = None
    """By default SASL_SSL with a username, SSL with a CA or a certificate, and else PLAINTEXT."""
    ca_file: FilePath | None = None
    """The authority that signed the brokers' certificates, in PEM. By default, the system's."""
    cert_file: FilePath | None = None
    """Handrail's own certificate, in PEM, for brokers that ask for one."""
    key_file: FilePath | None = None
    """That certificate's private key, unless `cert_file` holds it."""
    sasl_mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = "SCRAM-SHA-512"
    """How the username and password are presented."""
    username: str | None = None
    """The SASL user."""
    password: SecretStr | None = None
    """The SASL password."""
    partitions: PositiveInt = 12
    """Of each topic that carries posts. A role can use this many processes at most."""
    replication: PositiveInt | None = None
    """Copies of each record in a new topic. By default 3, or one a broker where there are fewer."""
    raw_retention_hours: PositiveInt = 24
    """How long the brokers keep posts that have not been screened."""
    retention_hours: PositiveInt = 168
    """How long they keep candidates, results and dead letters."""
    session_timeout_seconds: PositiveInt = 15
    """How long a dead process keeps its partitions. Brokers refuse less than 6 by default."""

    @model_validator(mode="after")
    def _settle_protocol(self) -> Self:
        if self.security_protocol is None:
            without_sasl: Literal["SSL", "PLAINTEXT"] = (
                "SSL" if self.ca_file or self.cert_file else "PLAINTEXT"
            )
            self.security_protocol = "SASL_SSL" if self.username or self.password else without_sasl
        if self.security_protocol.startswith("SASL") and not (self.username and self.password):
            raise ValueError("SASL needs both username and password")
        return self


class Pipeline(Section):
    metrics_host: str = "127.0.0.1"
    """The address that /metrics, /healthz and /readyz listen on."""
    metrics_port: Annotated[int, Field(ge=0, le=65535)] | None = None
    """Their port. By default: run 9460, ingest 9461, screen 9462, score 9463, alerts 9464, console 9465."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """No level writes a post's text, a handle or a credential."""
    stall_seconds: PositiveFloat = 120
    """/healthz fails once work has waited this long with no progress."""
    canary_seconds: PositiveFloat = 60
    """How often an invented post in each language is sent down the whole path."""
    dead_letter_limit: PositiveInt = 100
    """A process stops rather than set aside more records than this in ten minutes."""
