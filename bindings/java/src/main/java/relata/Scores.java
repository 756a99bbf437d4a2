package relata;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One row of scores as a map, which costs nothing until it is read. */
final class Scores extends AbstractMap<String, Float> {
  private final List<String> labels;
  private final float[] row;

  Scores(List<String> labels, float[] row) {
    this.labels = labels;
    this.row = row;
  }

  @Override
  public Float get(Object label) {
    int column = labels.indexOf(label);
    return column < 0 ? null : row[column];
  }

  @Override
  public int size() {
    return row.length;
  }

  @Override
  public Set<Entry<String, Float>> entrySet() {
    Set<Entry<String, Float>> entries = new LinkedHashSet<>();
    for (int column = 0; column < row.length; column++) {
      entries.add(Map.entry(labels.get(column), row[column]));
    }
    return Collections.unmodifiableSet(entries);
  }
}
