package relata;

import java.util.Objects;

/**
 * Limits a relation to some types. A relation may have several rules.
 *
 * @param relation as facts name it
 * @param head the head's type; empty for any
 * @param tail the tail's type; empty for any
 */
public record TypeRule(String relation, String head, String tail) {
  /** Refuses null. */
  public TypeRule {
    Objects.requireNonNull(relation, "relation");
    Objects.requireNonNull(head, "head");
    Objects.requireNonNull(tail, "tail");
  }

  /** Reads a rule such as "founded=PER,ORG", or throws {@link RelataException.InvalidInput}. */
  public static TypeRule parse(String rule) {
    Reply reply = new Reply(Native.parseTypeRule(new Request().putArgument(rule).bytes()));
    return new TypeRule(reply.takeText(), reply.takeText(), reply.takeText());
  }
}
