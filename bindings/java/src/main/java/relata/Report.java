package relata;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The outcome of training or evaluation.
 *
 * @param figures its numbers by name, such as "micro_f1" or "accepted.precision"; scores are
 *     percentages
 * @param json all of it, as one JSON object
 * @param badRows how many were left out
 * @param messages what is wrong with the first 20 of those
 */
public record Report(
    Map<String, Double> figures, String json, long badRows, List<String> messages) {
  /** How the library names an item in memory. What is wrong with it follows. */
  private static final Pattern ITEM = Pattern.compile("\\b(?:row|document) (\\d{1,9}): ");

  /** The report in the reply to {@code request}. Throws if the call failed. */
  static Report read(byte[] bytes, Request request) {
    Reply reply;
    try {
      reply = new Reply(bytes);
    } catch (RelataException error) {
      throw RelataException.of(error.status(), explain(error.getMessage(), request));
    }
    Map<String, Double> figures = new LinkedHashMap<>();
    for (int left = reply.takeInt(); left > 0; left--) {
      figures.put(reply.takeText(), Double.longBitsToDouble(reply.takeLong()));
    }
    return new Report(
        Collections.unmodifiableMap(figures),
        reply.takeText(),
        reply.takeLong(),
        reply.takeList(() -> explain(reply.takeText(), request)));
  }

  /** An item that has no UTF-8 form has a fault that only the request knows. */
  private static String explain(String message, Request request) {
    Matcher item = ITEM.matcher(message);
    if (!item.find()) {
      return message;
    }
    int position = Integer.parseInt(item.group(1));
    return message.substring(0, item.end())
        + request.explain(position, Status.INVALID_INPUT, message.substring(item.end()));
  }
}
