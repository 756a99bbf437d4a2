package relata;

import java.util.Map;

/**
 * One bag's answer from {@link Engine#scoreBagsSkippingBad}.
 *
 * @param prediction for the bag as if the skipped sentences had never been in it; if every sentence
 *     was skipped, the first one's error
 * @param skipped why each bad sentence was skipped, by its position in the bag and in that order
 */
public record SalvagedBag(Result<Prediction> prediction, Map<Integer, RelataException> skipped) {}
