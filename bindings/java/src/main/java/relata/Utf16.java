package relata;

import java.util.Optional;

/** Checks that Java's strings and offsets have a form in the library's UTF-8. */
final class Utf16 {
  private Utf16() {}

  /** Why UTF-8 cannot hold {@code text}. {@link String#getBytes} would put a "?" in silence. */
  static Optional<String> faultIn(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!splitsPair(text, i + 1)) {
          return Optional.of("a string has a lone surrogate at index " + i);
        }
        i++;
      }
    }
    return Optional.empty();
  }

  /** Why {@code entity} is no span of {@code text}, in the caller's unit. */
  static Optional<String> faultIn(String text, Entity entity) {
    int start = entity.start();
    int end = entity.end();
    String fault;
    if (start == end) {
      fault = "is empty";
    } else if (start > end) {
      fault = "is reversed";
    } else if (start < 0) {
      fault = "starts before the text";
    } else if (end > text.length()) {
      fault = "is past the end of the text (" + text.length() + " UTF-16 units)";
    } else if (splitsPair(text, start) || splitsPair(text, end)) {
      fault = "starts or ends inside a character";
    } else {
      return Optional.empty();
    }
    return Optional.of("span " + start + ".." + end + " " + fault);
  }

  private static boolean splitsPair(String text, int index) {
    return index > 0
        && index < text.length()
        && Character.isSurrogatePair(text.charAt(index - 1), text.charAt(index));
  }
}
