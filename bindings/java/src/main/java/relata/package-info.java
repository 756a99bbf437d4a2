/**
 * Finds relations between entities in text. Start from {@link relata.Engine} to use a model, or
 * from {@link relata.Index} to learn from examples.
 *
 * <p>Offsets count UTF-16 units, as {@link String#substring} does. A call that fails throws {@link
 * relata.RelataException}; a bad item fails only its own {@link relata.Result}. Every object may be
 * shared by threads. Arguments must not be null.
 */
package relata;
