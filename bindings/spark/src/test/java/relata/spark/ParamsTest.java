package relata.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static relata.spark.Fixtures.MODEL;

import java.util.List;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.SQLTransformer;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ParamsTest extends LocalSpark {
  @Test
  void aPipelineIsSavedAndLoaded() throws Exception {
    var extractor =
        new FactExtractor()
            .setEnginePath(MODEL)
            .setTextCol("the.body")
            .setEntitiesCol("found")
            .setErrorCol("fault")
            .setTypeRules(new String[] {"founded=,"})
            .setThreshold(0.25);
    var instances =
        new SQLTransformer()
            .setStatement(
                "select `the.body` text, found[0] a, found[1] b from __THIS__ where size(facts) >"
                    + " 0");
    var scorer =
        new BagScorer()
            .setEnginePath(MODEL)
            .setHeadCol("a")
            .setTailCol("b")
            .setOutputCol("bag")
            .setMemoryBudget(1 << 30)
            .setMaxBagSize(9);
    Dataset<Row> input =
        rows("{'the.body': 'Ana founded Acme', 'found': [{'pos': [0, 3]}, {'pos': [12, 16]}]}");
    PipelineModel pipeline =
        new Pipeline().setStages(new PipelineStage[] {extractor, instances, scorer}).fit(input);
    String path = folder.resolve("pipeline").toString();
    pipeline.save(path);

    PipelineModel loaded = PipelineModel.load(path);
    var loadedExtractor = (FactExtractor) loaded.stages()[0];
    assertEquals(extractor.uid(), loadedExtractor.uid());
    assertEquals(0.25, loadedExtractor.getThreshold());
    assertArrayEquals(extractor.getTypeRules(), loadedExtractor.getTypeRules());
    assertEquals(scorer.explainParams(), loaded.stages()[2].explainParams());
    Dataset<Row> output = loaded.transform(input);
    assertEquals(loaded.transformSchema(input.schema()), output.schema());
    assertEquals("[Ana,Acme,model]", output.select("head", "tail", "bag.engine").head().toString());

    extractor.save(path + "-extractor");
    assertEquals("fault", FactExtractor.load(path + "-extractor").getErrorCol());
    scorer.save(path + "-scorer");
    assertEquals(9, BagScorer.load(path + "-scorer").getMaxBagSize());
  }

  @Test
  void aCopyTakesExtraParams() {
    var scorer = new BagScorer().setEnginePath(MODEL);
    BagScorer copy = scorer.copy(new ParamMap().put(scorer.threshold(), 0.7));
    assertEquals(List.of(MODEL, 0.7), List.of(copy.getEnginePath(), copy.getThreshold()));
    assertFalse(scorer.isSet(scorer.threshold()));
  }

  @Test
  void wrongColumnsAreNamed() {
    String entity = "struct<pos: array<int>>";
    var scorer = new BagScorer().setEnginePath(MODEL);
    assertRefuses(scorer, "body string", "textCol: there is no column text among [body]");
    assertRefuses(scorer, "text int", "textCol: the column text is int, not string");
    assertRefuses(scorer, "text string, h string", "headCol: the column h is string, not struct<");
    assertRefuses(scorer, "text string, h " + entity + ", t struct<pos: int>", "tailCol: the");
    String sound = "text string, h " + entity + ", t " + entity;
    assertRefuses(scorer.setErrorCol("head"), sound, "errorCol: the column head already exists");

    var extractor = new FactExtractor().setEnginePath(MODEL).setEntitiesCol("e");
    assertRefuses(extractor, "text string, e " + entity, "not an array of struct<");
    assertRefuses(
        extractor, "text string, Facts int, e array<" + entity + ">", "facts already exists");
  }

  @Test
  void wrongParamsAreNamed() {
    assertRefuses(new BagScorer(), "text string", "set enginePath");
    var extractor = new FactExtractor().setEnginePath(MODEL);
    extractor.setNamesTable("a").setRecognizerPath("b");
    assertRefuses(extractor, "text string", "only one of namesTable and recognizerPath");
    extractor.setThreshold(0.5).setMinPrecision(0.9);
    assertRefuses(extractor, "text string", "only one of threshold and minPrecision");
    assertIllegal("device", () -> extractor.setDevice("gpu"));
    assertIllegal("threshold", () -> extractor.setThreshold(0));
    assertIllegal("typeRules", () -> extractor.setTypeRules(new String[] {"founded"}));
    assertIllegal("maxBagSize", () -> new BagScorer().setMaxBagSize(100_001));
  }

  @Test
  void aGpuAddressIsCountedAmongTheVisibleCards() {
    assertEquals(3, Placement.cudaOrdinal("3", null));
    assertEquals(1, Placement.cudaOrdinal("5", "4, 5"));
    assertEquals(0, Placement.cudaOrdinal("0", "GPU-a"));
    assertEquals(1, Placement.cudaOrdinal("GPU-b", "GPU-a,GPU-b"));
    assertFails(IllegalStateException.class, "GPU-b", () -> Placement.cudaOrdinal("GPU-b", null));
  }

  private static void assertRefuses(PipelineStage stage, String schema, String message) {
    assertIllegal(message, () -> stage.transformSchema(StructType.fromDDL(schema)));
  }

  private static void assertIllegal(String message, Executable call) {
    assertFails(IllegalArgumentException.class, message, call);
  }
}
