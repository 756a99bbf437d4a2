from collections.abc import Iterator
from pathlib import Path

import pytest
import relata
from pyspark.ml import PipelineModel
from pyspark.sql import SparkSession
from relata.spark import BagScorer, FactExtractor
from samples import ROOT, SAMPLE


@pytest.fixture(scope="module")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkSession]:
    settings = {
        "spark.jars": f"{ROOT}/target/relata.jar,{ROOT}/target/relata-spark.jar",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.shuffle.partitions": "1",
        "spark.ui.enabled": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SPARK_HOME", raising=False)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.master("local[1]").config(map=dict(settings)).getOrCreate() as it:
            yield it


@pytest.mark.parametrize("kind", [FactExtractor, BagScorer])
def test_the_parameters_are_javas(spark: SparkSession, kind: type[FactExtractor]) -> None:
    transformer = kind()
    names = [param.name for param in transformer.params]
    assert names == sorted(param.name() for param in transformer._java_obj.params())  # type: ignore[union-attr]
    for name in names:
        accessor = name[0].upper() + name[1:]
        assert hasattr(kind, f"get{accessor}") and hasattr(kind, f"set{accessor}")
    assert transformer.getTextCol() == "text"
    assert transformer.setThreshold(0.5).getThreshold() == 0.5


def test_a_saved_pipeline_finds_the_packages_facts(
    spark: SparkSession, sample_index: Path, tmp_path: Path
) -> None:
    story, names = SAMPLE / "story.txt", SAMPLE / "names.csv"
    spark.read.csv(str(names), header=True).createOrReplaceTempView("names")
    rules = ["born_in=person,organization"]
    extractor = FactExtractor(enginePath=sample_index, typeRules=rules, memoryBudget=1 << 30)
    PipelineModel([extractor.setNamesTable("names")]).save(str(tmp_path / "pipeline"))
    loaded = PipelineModel.load(str(tmp_path / "pipeline"))
    assert isinstance(loaded.stages[0], FactExtractor)
    [row] = loaded.transform(spark.read.text(str(story)).toDF("text")).collect()

    finder = relata.Finder.from_names(names)
    facts = relata.open(sample_index).extract(story.read_text(), finder=finder, types=rules)
    assert len(facts) >= 4
    assert [(f.h.id, f.relation, f.t.id, f.score) for f in row.facts] == [
        (f.head, f.relation, f.tail, f.score) for f in facts
    ]


def test_bags_are_scored(spark: SparkSession, sample_index: Path) -> None:
    instances = spark.read.json(str(SAMPLE / "unseen.jsonl"))
    scorer = BagScorer(maxBagSize=10).setEnginePath(str(sample_index))
    rows = scorer.transform(instances, {scorer.outputCol: "answer"}).collect()
    assert {row.head: row.answer.relation for row in rows}["Bach"] == "born_in"
