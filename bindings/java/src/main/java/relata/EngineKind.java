package relata;

/** Which engine gave an answer. */
public enum EngineKind {
  // In the order of RelataEngineKind, from 1.

  /** The index. */
  INDEX,
  /** The model. */
  MODEL
}
