package relata;

/**
 * What an index holds now.
 *
 * @param examples stored examples
 * @param distinct distinct sets of features among them
 * @param corrections those that are corrections
 * @param writable whether this object can write
 */
public record IndexInfo(long examples, long distinct, long corrections, boolean writable) {}
