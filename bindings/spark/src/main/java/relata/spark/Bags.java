package relata.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.Row;

/** Cuts the sorted rows of {@link Grouping} into bags, holding one pair at a time. */
final class Bags implements Iterator<Bag> {
  private final Iterator<Row> rows;
  private final int maxBagSize;
  private List<Sentence> gathered = new ArrayList<>();
  private long gatheredRows;
  private boolean overflowed;

  Bags(Iterator<Row> rows, int maxBagSize) {
    this.rows = rows;
    this.maxBagSize = maxBagSize;
  }

  @Override
  public boolean hasNext() {
    return !gathered.isEmpty() || rows.hasNext();
  }

  @Override
  public Bag next() {
    while (rows.hasNext()) {
      Sentence sentence = Sentence.of(rows.next());
      if (sentence.error() != null) {
        return Bag.ofBadRow(sentence);
      }
      if (startsAnotherPair(sentence)) {
        Bag finished = finish();
        gather(sentence);
        return finished;
      }
      gather(sentence);
    }
    if (gathered.isEmpty()) {
      throw new NoSuchElementException();
    }
    return finish();
  }

  private boolean startsAnotherPair(Sentence sentence) {
    return !gathered.isEmpty()
        && !(sentence.head().equals(gathered.get(0).head())
            && sentence.tail().equals(gathered.get(0).tail()));
  }

  private void gather(Sentence sentence) {
    gatheredRows += sentence.copies();
    if (gathered.size() < maxBagSize) {
      gathered.add(sentence);
    } else {
      overflowed = true;
    }
  }

  private Bag finish() {
    Sentence first = gathered.get(0);
    // Of a large pair only the sample arrives, so its counts come with it.
    Bag bag =
        first.pairSize() == null
            ? new Bag(gathered, gatheredRows, overflowed)
            : new Bag(gathered, first.pairRows(), first.pairSize() > maxBagSize);
    gathered = new ArrayList<>();
    gatheredRows = 0;
    overflowed = false;
    return bag;
  }
}
