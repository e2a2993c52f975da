"""One file or folder for each command other than ``verify``. None imports Beam."""
