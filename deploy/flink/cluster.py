#!/usr/bin/env python
"""Starts or stops a standalone Flink cluster on loopback, with all that samehand needs on it.

Run it with the Python that has samehand installed. `up` prints the flags that send a job there.
"""

import argparse
import json
import logging
import os
import shutil
import signal
import socket
import sys
import urllib.request
from pathlib import Path

import downloads
import yaml
from processes import ClusterError, Processes

HOST = "127.0.0.1"
TASK_MANAGERS = 2
PORTS = {"rest": 8081, "rpc": 6123, "job": 8099, "artifact": 8098, "pool": 50000}
JAR_VARIABLE = "SAMEHAND_FLINK_JOB_SERVER_JAR"


def up(args: argparse.Namespace, processes: Processes) -> None:
    """Starts the cluster, and prints the flags that send a job to it."""
    folder: Path = args.dir
    _check(args, processes)
    for name in ("log", "run", "tmp"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    # The jar comes first, since it is the likelier to be refused.
    release = ".".join(downloads.FLINK.split(".")[:2])
    release = downloads.flink_release(args.flink_home) if args.flink_home else release
    jar = None if args.no_job_server else downloads.job_server_jar(folder, args.jar, release)
    home = args.flink_home or downloads.flink_home(folder)
    settings = _configure(args, home)
    try:
        _start(args, processes, home, settings, jar)
        ports = [args.pool_port, *[args.job_port] * bool(jar)]
        processes.wait_until(lambda: all(map(_answers, ports)) and _is_whole(args.rest_port))
    except BaseException:
        down(args, processes)
        raise
    flags = ["--runner=FlinkRunner", f"--flink_master={HOST}:{args.rest_port}"]
    if jar:
        flags.append(f"--job_endpoint={HOST}:{args.job_port}")
    print(*flags, "--environment_type=EXTERNAL", f"--environment_config={HOST}:{args.pool_port}")


def down(args: argparse.Namespace, processes: Processes) -> None:
    """Stops every process of the cluster."""
    was_up = bool(processes.states())
    processes.stop()
    if was_up:
        shutil.rmtree(args.dir / "tmp", ignore_errors=True)


def status(_args: argparse.Namespace, processes: Processes) -> None:
    """Prints each process's id, or that it has stopped."""
    states = processes.states()
    for name, pid in states.items():
        print(name, pid or "stopped")
    if not (states and all(states.values())):
        raise ClusterError("the cluster is not up" + ", or not all of it" * bool(states))


def _check(args: argparse.Namespace, processes: Processes) -> None:
    if any(processes.states().values()):
        raise ClusterError(f"{args.dir}: its cluster is up already; take it down first")
    for path in (args.dir, args.flink_home):
        if " " in str(path):
            raise ClusterError(f"{path}: Flink's scripts cannot work in a path with a space")
    if args.slots < 1:
        raise ClusterError(f"--slots must be 1 or more, not {args.slots}")
    if not shutil.which("java"):
        raise ClusterError("java: not found; install Java 17")
    for name in PORTS:
        port = getattr(args, f"{name}_port")
        try:
            socket.create_server((HOST, port)).close()
        except (OSError, OverflowError):
            raise ClusterError(f"port {port}: is not free; name one with --{name}-port") from None


def _configure(args: argparse.Namespace, home: Path) -> Path:
    folder = args.dir / "tmp" / "conf"
    shutil.copytree(home / "conf", folder, dirs_exist_ok=True)
    shipped = yaml.safe_load((home / "conf" / "config.yaml").read_text())
    settings = {
        "env": shipped.get("env", {}),  # The flags that Flink needs on Java 17.
        **yaml.safe_load(Path(__file__).with_name("config.yaml").read_text()),
        "rest.port": args.rest_port,
        "jobmanager.rpc.port": args.rpc_port,
        "taskmanager.numberOfTaskSlots": args.slots,
        "parallelism.default": args.slots * TASK_MANAGERS,
        "env.pid.dir": str(args.dir / "tmp"),
        "env.log.dir": str(args.dir / "tmp"),
        "web.tmpdir": str(args.dir / "tmp"),
    }
    # Flink's scripts read some keys a line at a time.
    (folder / "config.yaml").write_text(yaml.safe_dump(settings, width=1 << 20))
    return Path(folder)


def _start(
    args: argparse.Namespace, processes: Processes, home: Path, settings: Path, jar: Path | None
) -> None:
    from samehand.pipeline.runners.flink import JAVA_FLAGS

    scratch, variables = args.dir / "tmp", {"FLINK_CONF_DIR": str(settings)}
    roles = {f"taskmanager-{n + 1}": "taskmanager" for n in range(TASK_MANAGERS)}
    for name, role in {"jobmanager": "jobmanager", **roles}.items():
        command = [home / "bin" / f"{role}.sh", "start-foreground", "-D", f"io.tmp.dirs={scratch}"]
        processes.start(name, command, variables)
    # A job names one address for its workers, so the task managers of a host share a pool.
    pool = ["-m", "samehand.pipeline.runners.worker_pool", "--port", args.pool_port]
    processes.start("worker-pool", [sys.executable, "-X", f"cluster={scratch}", *pool], {})
    if jar:
        flags = {
            "--flink-master": f"{HOST}:{args.rest_port}",
            "--job-host": HOST,
            "--job-port": args.job_port,
            "--artifact-port": args.artifact_port,
            "--expansion-port": 0,
            "--artifacts-dir": scratch / "artifacts",
        }
        arguments = [part for flag in flags.items() for part in flag]
        processes.start("job-server", ["java", *JAVA_FLAGS, "-jar", jar, *arguments], {})


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _is_whole(port: int) -> bool:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(f"http://{HOST}:{port}/overview", timeout=10) as response:
            return bool(json.load(response)["taskmanagers"] == TASK_MANAGERS)
    except OSError:
        return False


def _folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def main() -> None:
    """Runs the command that the arguments name."""
    commands = {"up": up, "down": down, "status": status}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("command", choices=commands)
    add("--dir", type=_folder, default="~/.cache/samehand/flink", help="downloads, logs and pids")
    add("--jar", default=os.environ.get(JAR_VARIABLE), help=f"the job server (or ${JAR_VARIABLE})")
    add("--no-job-server", action="store_true", help="start only Flink and the worker pool")
    add("--flink-home", type=_folder, help=f"a distribution (default: fetch {downloads.FLINK})")
    add("--slots", type=int, default=1, help="for each task manager (default: 1)")
    for name, port in PORTS.items():
        add(f"--{name}-port", type=int, default=port, metavar="N", help=f"(default: {port})")
    args = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)  # Beam warns of each extra that is not installed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        commands[args.command](args, Processes(args.dir))
    except (ClusterError, OSError) as error:
        sys.exit(f"cluster.py: {error}")
    except KeyboardInterrupt:
        sys.exit("cluster.py: interrupted")


if __name__ == "__main__":
    main()
