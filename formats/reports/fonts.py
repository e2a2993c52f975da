"""The Noto fonts that are installed with samehand, so that figures and PDFs show any script."""

from importlib.resources import files

_PACKAGES = ("manimgx_fonts", "noto_cjk_sans_jp_regular")


def font_folders() -> list[str]:
    """The folders that hold the font files."""
    return [str(files(package)) for package in _PACKAGES]
