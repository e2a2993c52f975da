"""Re-evaluates a corpus every night, on Airflow 3.

samehand has an environment of its own, so that Beam's dependencies and Airflow's never meet.
"""

import subprocess
from datetime import UTC, datetime, timedelta

from airflow.sdk import dag, task

try:
    from airflow.sdk.exceptions import AirflowFailException
except ImportError:  # Before Airflow 3.2.
    from airflow.exceptions import AirflowFailException

FINISHED = (0, 3)  # 3: some problems were rejected; alerts.max_rejected sets how many are too many.
USAGE, ALERT = 2, 4


@dag(
    schedule="17 2 * * *",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    params={
        "corpus": "/srv/corpus",
        "config": "/etc/samehand/samehand.yaml",
        "state": "/var/lib/samehand/state",
    },
)
def samehand_reevaluate() -> None:
    """Verifies a problem set again on a schedule."""

    # The delay outlasts the lock of a run that died on another worker.
    @task(retries=2, retry_delay=timedelta(minutes=15), execution_timeout=timedelta(hours=12))
    def reevaluate(params: dict[str, str]) -> None:
        command = ["/opt/samehand/bin/samehand", "reevaluate", "--keep=90"]
        command += [f"--config={params['config']}", f"--state={params['state']}"]
        done = subprocess.run(
            [*command, "--", params["corpus"]],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(done.stdout)
        if done.returncode in FINISHED:
            return
        message = f"status {done.returncode}: {done.stdout.strip()[-500:]}"
        # Never retry an alert: the second run would find nothing changed, and succeed.
        raise (AirflowFailException if done.returncode in (USAGE, ALERT) else RuntimeError)(message)

    reevaluate()


samehand_reevaluate()
