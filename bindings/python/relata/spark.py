"""The Spark module's transformers, for PySpark. The session needs its two jars in `spark.jars`.

    FactExtractor(enginePath="model").transform(documents)

The work is done in the JVM, so the executors need no Python package. Spark finds these classes by
the Java classes' names, so a pipeline that is saved in one language loads in the other.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from py4j.java_gateway import JavaPackage
from pyspark import SparkContext
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import JavaMLReadable, JavaMLWritable
from pyspark.ml.wrapper import JavaTransformer
from typing_extensions import Self

from .errors import RelataError

_V = TypeVar("_V")
_T = TypeVar("_T", bound=Params)


def _param(name: str, doc: str, convert: Callable[[Any], _V]) -> "Param[_V]":
    return Param(Params._dummy(), name, doc, convert)


def _getter(param: "Param[_V]") -> Callable[[Params], _V]:
    return lambda self: self.getOrDefault(param.name)


def _setter(param: "Param[_V]") -> Callable[[_T, _V], _T]:
    return lambda self, value: self._set(**{param.name: value})


def _path(value: object) -> str:
    return TypeConverters.toString(os.fspath(value) if isinstance(value, os.PathLike) else value)


_TEXT, _TEXTS = TypeConverters.toString, TypeConverters.toListString
_FLAG = TypeConverters.toBoolean
_WHOLE, _SHARE = TypeConverters.toInt, TypeConverters.toFloat


class _EngineTransformer(JavaTransformer, JavaMLWritable):
    """The parameters that both transformers have."""

    _JAVA_CLASS: str

    enginePath = _param("enginePath", "english, a model folder or an index file", _path)
    device = _param("device", "auto, cpu or cuda", _TEXT)
    memoryBudget = _param("memoryBudget", "the most bytes of a model's activations", _WHOLE)
    int8 = _param("int8", "on the CPU, a model multiplies in 8 bits", _FLAG)
    f32 = _param("f32", "on the CPU, a model multiplies in f32", _FLAG)
    paperScores = _param("paperScores", "a model scores a bag by its tree alone", _FLAG)
    threshold = _param("threshold", "accepts every relation from this score", _SHARE)
    minPrecision = _param("minPrecision", "accepts each relation from this precision", _SHARE)
    relations = _param("relations", "accepts only these relations", _TEXTS)
    textCol = _param("textCol", "the input column of text", _TEXT)
    outputCol = _param("outputCol", "the output column of results", _TEXT)
    errorCol = _param("errorCol", "the output column that says why a row failed", _TEXT)

    getEnginePath, setEnginePath = _getter(enginePath), _setter(enginePath)
    getDevice, setDevice = _getter(device), _setter(device)
    getMemoryBudget, setMemoryBudget = _getter(memoryBudget), _setter(memoryBudget)
    getInt8, setInt8 = _getter(int8), _setter(int8)
    getF32, setF32 = _getter(f32), _setter(f32)
    getPaperScores, setPaperScores = _getter(paperScores), _setter(paperScores)
    getThreshold, setThreshold = _getter(threshold), _setter(threshold)
    getMinPrecision, setMinPrecision = _getter(minPrecision), _setter(minPrecision)
    getRelations, setRelations = _getter(relations), _setter(relations)
    getTextCol, setTextCol = _getter(textCol), _setter(textCol)
    getOutputCol, setOutputCol = _getter(outputCol), _setter(outputCol)
    getErrorCol, setErrorCol = _getter(errorCol), _setter(errorCol)

    def __init__(self, **params: object) -> None:
        """Takes any parameter by its name."""
        super().__init__()
        _check_jars(self._JAVA_CLASS)
        self._java_obj = self._new_java_obj(self._JAVA_CLASS, self.uid)
        # The defaults are Java's.
        self._transfer_params_from_java()
        self.setParams(**params)

    def setParams(self, **params: object) -> Self:
        """Sets parameters by their names."""
        return self._set(**params)


def _check_jars(java_class: str) -> None:
    """Py4J takes a class that it lacks for a package, and then says only that it is not callable."""
    jvm = SparkContext._jvm
    if jvm is not None and isinstance(getattr(jvm, java_class), JavaPackage):
        raise RelataError("Spark needs relata.jar and relata-spark.jar: list both in spark.jars")


class FactExtractor(_EngineTransformer, JavaMLReadable["FactExtractor"]):
    """Adds to each document the facts that it states, in the column "facts"."""

    _JAVA_CLASS = "relata.spark.FactExtractor"

    entitiesCol = _param("entitiesCol", "the input column of a document's own entities", _TEXT)
    namesTable = _param("namesTable", "a table or view of entities to look for", _TEXT)
    ignoreCase = _param("ignoreCase", "whether names match in any letter case", _FLAG)
    recognizerPath = _param("recognizerPath", "the folder of a token classifier", _path)
    unsplit = _param("unsplit", "whether each document is one sentence", _FLAG)
    typeRules = _param("typeRules", "rules such as founded=PER,ORG", _TEXTS)

    getEntitiesCol, setEntitiesCol = _getter(entitiesCol), _setter(entitiesCol)
    getNamesTable, setNamesTable = _getter(namesTable), _setter(namesTable)
    getIgnoreCase, setIgnoreCase = _getter(ignoreCase), _setter(ignoreCase)
    getRecognizerPath, setRecognizerPath = _getter(recognizerPath), _setter(recognizerPath)
    getUnsplit, setUnsplit = _getter(unsplit), _setter(unsplit)
    getTypeRules, setTypeRules = _getter(typeRules), _setter(typeRules)


class BagScorer(_EngineTransformer, JavaMLReadable["BagScorer"]):
    """Gathers the instances of each pair of entities, and gives one row for each pair."""

    _JAVA_CLASS = "relata.spark.BagScorer"

    headCol = _param("headCol", "the input column of heads", _TEXT)
    tailCol = _param("tailCol", "the input column of tails", _TEXT)
    maxBagSize = _param("maxBagSize", "a pair with more distinct sentences is sampled", _WHOLE)

    getHeadCol, setHeadCol = _getter(headCol), _setter(headCol)
    getTailCol, setTailCol = _getter(tailCol), _setter(tailCol)
    getMaxBagSize, setMaxBagSize = _getter(maxBagSize), _setter(maxBagSize)
