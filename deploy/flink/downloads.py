"""Gets Flink from PyPI and Beam's job server from Maven Central, once each."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from processes import ClusterError

FLINK = "2.2.1"
_ADVICE = "name the jar with --jar, or start Flink alone with --no-job-server"


def flink_home(folder: Path) -> Path:
    """The two packages hold Flink's scripts and its jars. Installed, they would downgrade Beam."""
    home = folder / f"flink-{FLINK}"
    if home.is_dir():
        return home
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else ["pip"]
    packages = [f"{name}=={FLINK}" for name in ("apache-flink", "apache-flink-libraries")]
    with tempfile.TemporaryDirectory(dir=folder) as work:
        _fetch(
            [*pip, "wheel", "--no-deps", "--wheel-dir", work, *packages],
            f"Flink {FLINK}",
            folder / "log" / "pip.log",
            "name a Flink distribution with --flink-home",
        )
        for wheel in Path(work).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(work)
        for script in Path(work, "pyflink", "bin").iterdir():
            script.chmod(0o755)
        Path(work, "pyflink").rename(home)
    return home


def flink_release(home: Path) -> str:
    """The release of the Flink in ``home``, such as ``2.2``."""
    for jar in home.glob("lib/flink-dist-*.jar"):
        return ".".join(jar.stem.removeprefix("flink-dist-").split(".")[:2])
    raise ClusterError(f"{home}: is not a Flink distribution; it has no lib/flink-dist-*.jar")


def job_server_jar(folder: Path, named: str | None, release: str) -> Path:
    """The ``named`` jar, or else Beam's for this Flink release, fetched into ``folder``."""
    if named:
        if not zipfile.is_zipfile(named):
            raise ClusterError(f"{named}: is missing or is not a jar")
        return Path(named).absolute()
    name, version = f"beam-runners-flink-{release}-job-server", metadata.version("apache-beam")
    jar, artifact = folder / f"{name}-{version}.jar", f"org.apache.beam:{name}:{version}"
    if not jar.is_file():
        with tempfile.TemporaryDirectory(dir=folder) as work:
            copy = ["dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={work}"]
            _fetch(["mvn", "--batch-mode", *copy], artifact, folder / "log" / "mvn.log", _ADVICE)
            Path(work, jar.name).rename(jar)
    return jar


def _fetch(command: list[str], what: str, log: Path, advice: str) -> None:
    if not shutil.which(command[0]):
        raise ClusterError(f"{what}: cannot be fetched without {command[0]}; {advice}")
    print(f"Fetching {what}", file=sys.stderr)
    with log.open("w") as output:
        if subprocess.run(command, stdout=output, stderr=output, cwd=log.parent).returncode:
            raise ClusterError(f"{what}: could not be fetched (see {log}); {advice}")
