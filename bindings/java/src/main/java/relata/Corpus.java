package relata;

import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Labelled data, for {@link Trainer#train} and {@link Engine#evaluate}. It holds no native memory.
 * Messages name a bad row by its file and line, or by its position, as in "row 0" or "document 0".
 */
public final class Corpus {
  /** In the order of training.c. */
  private enum Kind {
    FILES,
    ROWS,
    DOCUMENTS
  }

  private final Consumer<Request> writer;

  private <T> Corpus(Kind kind, List<T> items, BiConsumer<Request, T> put) {
    List<T> copy = List.copyOf(items);
    writer = request -> request.putInt(kind.ordinal()).putList(copy, put);
  }

  /** Corpus files, which each call reads again. */
  public static Corpus ofFiles(Path... paths) {
    return new Corpus(Kind.FILES, List.of(paths), Request::putPath);
  }

  /** Rows in memory. */
  public static Corpus ofRows(List<LabelledRow> rows) {
    return new Corpus(Kind.ROWS, rows, Corpus::putRow);
  }

  /** Annotated documents in memory. */
  public static Corpus ofDocuments(List<AnnotatedDocument> documents) {
    return new Corpus(Kind.DOCUMENTS, documents, Corpus::putDocument);
  }

  void writeTo(Request request) {
    writer.accept(request);
  }

  private static void putRow(Request request, LabelledRow row) {
    request.putInstance(row.instance()).putText(row.headId()).putText(row.tailId());
    request.putInt(row.labels().size());
    row.labels().forEach(request::putText);
  }

  private static void putDocument(Request request, AnnotatedDocument document) {
    request.putDocument(new Document(document.text(), document.mentions()));
    request.putBoolean(document.isSentence()).putInt(document.relations().size());
    for (AnnotatedDocument.Relation relation : document.relations()) {
      request.putInt(relation.head()).putInt(relation.tail()).putText(relation.label());
    }
  }
}
