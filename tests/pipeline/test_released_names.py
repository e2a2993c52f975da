"""What programs written for release 0.1.0 import and run. Only ever add to these lists."""

import importlib
import inspect

import pytest

from samehand import pipeline, transforms
from samehand.pipeline.cli.main import COMMANDS

NAMES = {
    "pipeline": """Config Document Execution InputError Problem Rejection RunError Verdict attribute
        build_problems explain fit history load_config load_judge load_model reevaluate score study
        tune verify_case verify_corpus""",
    "pipeline.__main__": "run",
    "pipeline.cli.main": "main",
    "pipeline.config": "Config load_config config_keys presets",
    "pipeline.runners": "Execution run_pipeline",
    "pipeline.runners.flink": "JAVA_FLAGS",
    "pipeline.runners.worker_pool": "main worker_pool",
    "stylometry.estimators": """C45Classifier EqualFrequencyDiscretizer EqualWidthDiscretizer
        FayyadIraniDiscretizer KononenkoDiscretizer PARTClassifier RBFNetworkClassifier""",
    "transforms": """BuildReference Chunk Decide ExtractFeatures GroupByProblem Normalize ReadCorpus
        ReadProblems ReadReference ReadTruth Score Summarize Verify""",
}
RELEASED_COMMANDS = """demo verify explain fit score problems attribute study tune reevaluate
    history"""
# What stands before the bar may be passed by position.
ARGUMENTS = {
    "Document": "name text sha256 encoding encoding_guessed omitted warnings",
    "Execution": "workers beam_args progress",
    "Problem": "id known questioned language path",
    "Rejection": "id path reason",
    "Verdict": """id verdict score log10_lr strength language reference warnings methods
        categories contributions documents""",
    "attribute": """candidates questioned out | open_set config overrides model reference
        language execution""",
    "build_problems": "corpus out | count known words seed split language",
    "explain": "run id out",
    "fit": "inputs out | config overrides reference truth language count execution",
    "history": "state | keep page",
    "load_config": "source overrides",
    "load_judge": "config overrides | model",
    "load_model": "path",
    "reevaluate": """problems state | out config overrides model reference truth language
        pin_reference renew_reference keep execution""",
    "score": "answers truth",
    "study": "corpus out | authors test_works test_table language execution",
    "tune": "problems out | config overrides truth test test_truth language seed execution",
    "verify_case": "known questioned | config overrides model reference language",
    "verify_corpus": """problems out | config overrides model reference truth language sinks
        execution""",
    "BuildReference": "settings",
    "Chunk": "settings",
    "Decide": "judge",
    "ExtractFeatures": "settings reference",
    "Normalize": "settings",
    "ReadCorpus": "source | labelled",
    "ReadProblems": "source",
    "ReadReference": "stored",
    "ReadTruth": "source",
    "Score": "settings reference source",
    "Summarize": "seed",
    "Verify": "judge | reference source",
}


@pytest.mark.parametrize("module", NAMES)
def test_a_released_name_can_be_imported(module):
    found = importlib.import_module(f"samehand.{module}")
    assert [name for name in NAMES[module].split() if not hasattr(found, name)] == []


def test_the_released_commands_exist():
    assert set(RELEASED_COMMANDS.split()) <= COMMANDS.keys()


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_released_call_still_fits(name):
    signature = inspect.signature(getattr(pipeline, name, None) or getattr(transforms, name))
    positional, _, keywords = (part.split() for part in ARGUMENTS[name].partition("|"))
    bound = signature.bind(*positional, **{each: each for each in keywords})
    assert bound.arguments == {each: each for each in (*positional, *keywords)}
