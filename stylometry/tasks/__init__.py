"""The computation behind commands such as ``attribute``, ``screen`` and ``link``."""
