package relata;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The answer for one instance or bag.
 *
 * @param relation the best label, the negative one included; empty if an index holds nothing
 *     similar
 * @param score that label's score, from 0 to 1; 0 if there is none
 * @param negative whether that label is the one that means "no relation"
 * @param scores every label's score, in the engine's order
 * @param accepted the relations that reach their thresholds; never the negative label
 * @param engine which engine answered
 * @param evidence how it came about
 */
public record Prediction(
    Optional<String> relation,
    float score,
    boolean negative,
    Map<String, Float> scores,
    List<String> accepted,
    EngineKind engine,
    Evidence evidence) {}
