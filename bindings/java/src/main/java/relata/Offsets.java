package relata;

import java.util.Arrays;

/**
 * Converts offsets in one text between UTF-16 units and UTF-8 bytes. One pass over the text leaves
 * marks, so that a conversion reads only the few units after the nearest.
 */
final class Offsets {
  private static final int STRIDE = 64;

  private final String text;

  /** The bytes before every STRIDE-th unit. */
  private final int[] marks;

  Offsets(String text) {
    this.text = text;
    marks = new int[text.length() / STRIDE + 1];
    for (int mark = 1; mark < marks.length; mark++) {
      marks[mark] = marks[mark - 1] + bytesBetween((mark - 1) * STRIDE, mark * STRIDE);
    }
  }

  String text() {
    return text;
  }

  int toBytes(int units) {
    int mark = units / STRIDE;
    return marks[mark] + bytesBetween(mark * STRIDE, units);
  }

  int toUnits(int bytes) {
    int found = Arrays.binarySearch(marks, bytes);
    int mark = found >= 0 ? found : -found - 2;
    int units = mark * STRIDE;
    for (int passed = marks[mark]; passed < bytes; units++) {
      passed += bytesOf(text.charAt(units));
    }
    return units;
  }

  private int bytesBetween(int start, int end) {
    int bytes = 0;
    for (int i = start; i < end; i++) {
      bytes += bytesOf(text.charAt(i));
    }
    return bytes;
  }

  /**
   * Each half of a surrogate pair counts for half of its 4 bytes, so a mark may lie between them.
   */
  private static int bytesOf(char unit) {
    return unit < 0x80 ? 1 : unit < 0x800 || Character.isSurrogate(unit) ? 2 : 3;
  }
}
