from celery import shared_task

from analyses import actions, computing
from analyses.queries import awaiting_a_worker

# The sweep only prompts, because beat runs it itself while the broker is down.
SCHEDULE = {"analyses.sweep": {"task": "analyses.sweep", "schedule": 5.0}}


@shared_task(name="analyses.sweep")
def sweep() -> None:
    if awaiting_a_worker().exists():
        actions.prompt_a_worker()


@shared_task(name="analyses.analyse", time_limit=computing.LONGEST_SECONDS + 60)
def analyse() -> None:
    if actions.analyse_next():
        sweep()
