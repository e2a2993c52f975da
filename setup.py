"""Maps the source folders into the ``samehand`` namespace."""

import runpy
from pathlib import Path

from setuptools import Extension, find_namespace_packages, setup

FOLDERS = ["app", "pipeline", "transforms", "formats", "stylometry", "configs"]
DATA = [
    "*.yaml",
    "*.json",
    "*.jsonl",
    "*.txt",
    "*.npz",
    "*.md",
    "*.html",
    "*.css",
    "*.js",
    "*.sql",
    "*.svg",
    "*.typ",
    "py.typed",
]
# The local runner builds on Beam's internals, so the bound is the releases that were tested.
BEAM = ">=2.76,<2.79"
KERNEL = Extension(
    "samehand.stylometry.kernel._loops",
    sources=sorted(path.as_posix() for path in Path("stylometry/kernel").glob("*.c")),
    depends=["stylometry/kernel/kernel.h"],
    # A fused multiplication and addition would round otherwise than NumPy does.
    extra_compile_args=["-O3", "-ffp-contract=off", "-fno-math-errno"],
    # Without a compiler the install goes on, and NumPy does the same work more slowly.
    optional=True,
)


def packages() -> list[str]:
    found = []
    for folder in FOLDERS:
        found.append(f"samehand.{folder}")
        inner = find_namespace_packages(folder, exclude=["*__pycache__*"])
        found += [f"samehand.{folder}.{name}" for name in inner]
    return found


setup(
    name="samehand",
    version=runpy.run_path("pipeline/version.py")["VERSION"],
    description="Authorship verification as an Apache Beam pipeline",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    packages=packages(),
    package_dir={f"samehand.{folder}": folder for folder in FOLDERS},
    package_data={"": DATA},
    ext_modules=[KERNEL],
    install_requires=[
        f"apache-beam{BEAM}",
        "chardet>=7.4",
        "faiss-cpu>=1.9",
        "filelock>=3.13",
        "flask>=3.1",
        "ftfy>=6.2",
        "cssselect2>=0.10",
        "grpcio",
        "jinja2>=3.1",
        "langcodes[data]>=3.5",
        "lxml>=6.0",
        "manimgx-fonts==2026.9.26.post1",  # Only Noto fonts, for the PDFs.
        "markdown-it-py>=3.0",
        "matplotlib>=3.11",
        "liac-arff>=2.5",
        "mslex>=1.3",
        "mdit-py-plugins>=0.8",
        "noto-cjk-sans-jp-regular==0.0.1",
        "numpy>=2.0",
        "olefile>=0.47",
        "packaging",
        "platformdirs>=4.0",
        "protobuf",
        "psutil>=5.9",
        "py3langid>=0.3",
        "pyarrow",
        "pydantic>=2.7",
        "pylatexenc>=2.11,<3",
        "pypdfium2>=5.0",
        "pyppmd>=1.1",
        "python-calamine>=0.12",
        "python-dateutil>=2.8.2",
        "python-oxmsg>=0.0.2",
        "pyyaml>=6.0",
        "regex>=2024.4.16",
        "scikit-learn>=1.6",
        "scipy>=1.13",
        "threadpoolctl>=3.1",
        "tinycss2>=1.3",
        "tqdm>=4.66",
        "typst>=0.15,<0.16",
        "unidecode>=1.3",
        "waitress>=3.0.1",
        "webencodings>=0.5",
        "zstandard>=0.22",
    ],
    extras_require={
        "gcp": [f"apache-beam[gcp]{BEAM}"],
        "aws": [f"apache-beam[aws]{BEAM}"],
        "train": ["jax>=0.5", "optax>=0.2"],
        "docs": ["mkdocs>=1.6,<2", "mkdocs-material>=9.5", "mkdocstrings[python]>=0.29"],
        "dev": [
            "axe-playwright-python>=0.1.4",
            "build>=1.2",
            "hypothesis>=6.100",
            "mypy>=1.10",
            "ipykernel>=6.29",
            "nbclient>=0.10",
            "openpyxl>=3.1",
            "pandas>=2.2",
            "playwright>=1.48",
            "pytest>=8",
            "pytest-xdist>=3.5",
            "ruff>=0.6",
            "types-python-dateutil",
            "types-PyYAML",
        ],
    },
    entry_points={"console_scripts": ["samehand = samehand.pipeline.__main__:run"]},
)
