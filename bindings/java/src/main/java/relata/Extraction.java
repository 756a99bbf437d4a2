package relata;

import java.util.List;
import java.util.Optional;

/**
 * What one call of {@link Engine#extract} found.
 *
 * @param facts in the order of their documents
 * @param notices what was passed over
 */
public record Extraction(List<Fact> facts, List<Notice> notices) {
  /**
   * A document or a sentence that was passed over, whole or in part.
   *
   * @param document the document's position in the call
   * @param sentence empty if the whole document was refused
   * @param status {@link Status#LIMIT}, {@link Status#INVALID_INPUT} or the like
   * @param message why
   */
  public record Notice(int document, Optional<Span> sentence, Status status, String message) {}
}
