package relata;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** The outcome of one native call, as src/main/c writes it. */
final class Reply {
  private final ByteBuffer buffer;

  /** Throws if the call failed. */
  Reply(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    int status = takeInt();
    if (status != 0) {
      throw RelataException.of(Status.of(status), takeText());
    }
  }

  int takeInt() {
    return buffer.getInt();
  }

  long takeLong() {
    return buffer.getLong();
  }

  boolean takeBoolean() {
    return takeInt() != 0;
  }

  String takeText() {
    int length = takeInt();
    int start = buffer.position();
    buffer.position(start + length);
    return new String(buffer.array(), start, length, StandardCharsets.UTF_8);
  }

  float[] takeFloats(int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = buffer.getFloat();
    }
    return values;
  }

  <T> List<T> takeList(Supplier<T> take) {
    int count = takeInt();
    List<T> list = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      list.add(take.get());
    }
    return Collections.unmodifiableList(list);
  }

  EngineInfo takeEngineInfo() {
    return new EngineInfo(
        Device.values()[takeInt()],
        takeInt(),
        takeText(),
        takeInt(),
        takeInt(),
        takeBoolean(),
        takeBoolean());
  }

  IndexInfo takeIndexInfo() {
    return new IndexInfo(takeLong(), takeLong(), takeLong(), takeBoolean());
  }

  /** The start of a reply of predictions. */
  List<String> takeLabels() {
    return takeList(this::takeText);
  }

  List<Result<Prediction>> takePredictions(Request request) {
    List<String> labels = takeLabels();
    int negative = takeInt();
    return takeResults(request, () -> takePrediction(labels, negative));
  }

  /** The items of {@code request} are the sentences of {@code bags}. */
  List<SalvagedBag> takeSalvagedBags(Request request, List<List<Instance>> bags) {
    List<Map<Integer, RelataException>> skipped = new ArrayList<>(bags.size());
    int firstSentence = 0;
    for (List<Instance> bag : bags) {
      skipped.add(takeSkipped(request, firstSentence));
      firstSentence += bag.size();
    }
    List<SalvagedBag> salvaged = new ArrayList<>(bags.size());
    for (Result<Prediction> prediction : takePredictions(new Request())) {
      Map<Integer, RelataException> errors = skipped.get(salvaged.size());
      boolean noneLeft = !errors.isEmpty() && errors.size() == bags.get(salvaged.size()).size();
      // The same error, with offsets in the caller's unit.
      salvaged.add(
          new SalvagedBag(noneLeft ? new Result.Failure<>(errors.get(0)) : prediction, errors));
    }
    return Collections.unmodifiableList(salvaged);
  }

  private Map<Integer, RelataException> takeSkipped(Request request, int firstSentence) {
    Map<Integer, RelataException> errors = new LinkedHashMap<>();
    for (int left = takeInt(); left > 0; left--) {
      int sentence = takeInt();
      Status status = Status.of(takeInt());
      String message = request.explain(firstSentence + sentence, status, takeText());
      errors.put(sentence, RelataException.of(status, message));
    }
    return Collections.unmodifiableMap(errors);
  }

  List<Result<SentenceVector>> takeVectors(Request request) {
    int width = takeInt();
    return takeResults(
        request,
        () -> new SentenceVector(takeFloats(width), OptionalLong.of(takeLong()), takeBoolean()));
  }

  List<Result<String>> takeWrites(Request request) {
    return takeResults(request, this::takeText);
  }

  Extraction takeExtraction(Request request) {
    return new Extraction(takeList(() -> takeFact(request)), takeList(() -> takeNotice(request)));
  }

  private Fact takeFact(Request request) {
    return new Fact(
        takeText(),
        takeText(),
        takeText(),
        takeText(),
        takeText(),
        buffer.getFloat(),
        takeEngineKind(),
        takeList(() -> takeSupport(request)),
        takeText(),
        takeBoolean());
  }

  private Fact.Support takeSupport(Request request) {
    int document = takeInt();
    Offsets offsets = request.offsets(document);
    return new Fact.Support(
        document,
        takeSpan(offsets),
        takeSpan(offsets),
        takeSpan(offsets),
        buffer.getFloat(),
        takeBoolean(),
        takeBoolean(),
        takeBoolean());
  }

  private Extraction.Notice takeNotice(Request request) {
    int document = takeInt();
    Optional<Span> sentence =
        Optional.of(takeSpan(request.offsets(document))).filter(span -> span.start() < span.end());
    Status status = Status.of(takeInt());
    return new Extraction.Notice(
        document, sentence, status, request.explain(document, status, takeText()));
  }

  private Span takeSpan(Offsets offsets) {
    return new Span(offsets.toUnits(takeInt()), offsets.toUnits(takeInt()));
  }

  private <T> List<Result<T>> takeResults(Request request, Supplier<T> take) {
    int count = takeInt();
    List<Result<T>> results = new ArrayList<>(count);
    for (int item = 0; item < count; item++) {
      int code = takeInt();
      if (code == 0) {
        results.add(new Result.Success<>(take.get()));
      } else {
        Status status = Status.of(code);
        String message = request.explain(item, status, takeText());
        results.add(new Result.Failure<>(RelataException.of(status, message)));
      }
    }
    return Collections.unmodifiableList(results);
  }

  private Prediction takePrediction(List<String> labels, int negative) {
    int best = takeInt();
    float[] row = takeFloats(labels.size());
    var scores = new Scores(labels, row);
    List<String> accepted = takeAccepted(labels);
    EngineKind engine = takeEngineKind();
    Evidence evidence = takeEvidence(labels);
    return best < 0
        ? new Prediction(Optional.empty(), 0, false, scores, accepted, engine, evidence)
        : new Prediction(
            Optional.of(labels.get(best)),
            row[best],
            best == negative,
            scores,
            accepted,
            engine,
            evidence);
  }

  /** A byte for each label. */
  private List<String> takeAccepted(List<String> labels) {
    List<String> accepted = new ArrayList<>();
    for (String label : labels) {
      if (buffer.get() != 0) {
        accepted.add(label);
      }
    }
    return Collections.unmodifiableList(accepted);
  }

  private EngineKind takeEngineKind() {
    return EngineKind.values()[takeInt() - 1];
  }

  private Evidence takeEvidence(List<String> labels) {
    return new Evidence(
        takeList(this::takeSentence),
        takeList(() -> new Evidence.Merge(takeInt(), takeInt())),
        takeList(() -> takeNeighbour(labels)),
        takeBoolean(),
        takeBoolean(),
        takeDescriptions(labels));
  }

  /** None, or a text for each label. */
  private Map<String, String> takeDescriptions(List<String> labels) {
    int count = takeInt();
    if (count == 0) {
      return Map.of();
    }
    Map<String, String> descriptions = new LinkedHashMap<>();
    for (String label : labels.subList(0, count)) {
      String description = takeText();
      if (!description.isEmpty()) {
        descriptions.put(label, description);
      }
    }
    return Collections.unmodifiableMap(descriptions);
  }

  private Evidence.Sentence takeSentence() {
    return new Evidence.Sentence(
        buffer.getFloat(), buffer.getFloat(), takeInt(), takeInt(), takeBoolean());
  }

  private Evidence.Neighbour takeNeighbour(List<String> labels) {
    return new Evidence.Neighbour(
        takeText(),
        labels.get(takeInt()),
        takeLong(),
        takeInt(),
        buffer.getFloat(),
        takeBoolean(),
        takeInstance());
  }

  private Optional<Instance> takeInstance() {
    String text = takeText();
    if (text.isEmpty()) {
      return Optional.empty();
    }
    var offsets = new Offsets(text);
    return Optional.of(new Instance(text, takeEntity(offsets), takeEntity(offsets)));
  }

  private Entity takeEntity(Offsets offsets) {
    Span span = takeSpan(offsets);
    return new Entity(span.start(), span.end(), takeText());
  }
}
