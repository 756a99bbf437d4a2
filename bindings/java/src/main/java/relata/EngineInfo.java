package relata;

/**
 * Facts that do not change while an engine is open.
 *
 * @param device {@link Device#CPU} or {@link Device#CUDA}
 * @param gpu which GPU, if it is on one
 * @param deviceReason the card's name, or why CUDA is not used
 * @param vectorWidth the floats in a sentence vector; 0 for an index
 * @param treeLeaves the most sentences of a Huffman tree; 0 for an index, or a model with no tree
 * @param hasModel whether it has a model
 * @param hasIndex whether it has an index
 */
public record EngineInfo(
    Device device,
    int gpu,
    String deviceReason,
    int vectorWidth,
    int treeLeaves,
    boolean hasModel,
    boolean hasIndex) {}
