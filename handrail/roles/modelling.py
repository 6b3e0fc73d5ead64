"""The roles that hold models, and no database."""

import logging
import os
import sys
from typing import Literal, NoReturn

from core.errors import HandrailError
from core.settings import Settings
from handrail.roles.common import role
from models.screening import load_screen
from stream.kafka.agents import scoring, screening
from stream.kafka.backlog import require_right_key

log = logging.getLogger(__name__)


def serve(name: Literal["screen", "score"], settings: Settings) -> NoReturn:
    """Ends the process outright: after a fault, Faust's threads would keep it up and idle."""
    status = 1
    try:
        _serve(name, settings)
        status = 0
    except HandrailError as error:
        print(f"handrail: {error}", file=sys.stderr, flush=True)
    except BaseException:
        log.critical("The %s role has failed. Its unfinished records will be read again", name, exc_info=True)
    os._exit(status)


def _serve(name: Literal["screen", "score"], settings: Settings) -> None:
    with role(name, settings) as (started, records):
        screen = load_screen(settings)
        require_right_key(settings.kafka, records)
        if name == "screen":
            agents = screening(screen, settings, records, started.health)
        else:
            from models.scoring import load_scorer

            scorer = load_scorer(settings, screen)
            # Before it joins its group, and takes partitions from scorers that are warm.
            scorer.warm_up()
            agents = scoring(scorer, settings, records, started.health)
        started.wait([started.enter_context(agents)])
