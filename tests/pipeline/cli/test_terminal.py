import logging

from samehand.pipeline.cli.terminal import EscapingFormatter

HOSTILE = "a\x1b[2J\0\nb"


def test_a_log_message_cannot_drive_the_terminal():
    error = ValueError(HOSTILE)
    record = logging.LogRecord(
        "x", logging.ERROR, "", 0, "%s", (HOSTILE,), (ValueError, error, None)
    )
    message, *traceback = EscapingFormatter().format(record).split("\n")
    assert message == r"a\x1b[2J\x00\nb"
    assert traceback and all(map(str.isprintable, traceback))


def test_an_id_that_a_truth_file_repeats_cannot_either(tmp_path, in_new_process):
    (tmp_path / "truth.txt").write_text("a\x1b[2J Y\na\x1b[2J Y\n" + "b N\n" * 300)
    (tmp_path / "answers.txt").write_text('"a\\u001b[2J" 0.9\nb 0.1\n')
    done = in_new_process("score", tmp_path / "answers.txt", "--truth", tmp_path / "truth.txt")
    assert r"a\x1b[2J" in done.stderr and "\x1b" not in done.stderr + done.stdout
