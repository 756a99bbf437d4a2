package relata;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * The arguments of one native call, as src/main/c reads them.
 *
 * <p>An item that has no UTF-8 form is sent as one that the library refuses, so that the batch
 * keeps its shape. Its fault is kept here, and replaces the library's message.
 */
final class Request {
  private static final byte[] INVALID_UTF8 = {(byte) 0xFF};

  private final Map<Integer, String> faults = new HashMap<>();
  private final List<Offsets> documents = new ArrayList<>();
  private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.nativeOrder());
  private int item;

  byte[] bytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  /** The message for an item's failure: its fault, if that is the cause, or else the library's. */
  String explain(int item, Status status, String message) {
    return status == Status.INVALID_INPUT ? faults.getOrDefault(item, message) : message;
  }

  /** Of the document at this position. */
  Offsets offsets(int document) {
    return documents.get(document);
  }

  Request putInt(int value) {
    reserve(Integer.BYTES).putInt(value);
    return this;
  }

  Request putLong(long value) {
    reserve(Long.BYTES).putLong(value);
    return this;
  }

  Request putBoolean(boolean value) {
    return putInt(value ? 1 : 0);
  }

  Request putText(String text) {
    byte[] bytes =
        refuse(Utf16.faultIn(text)) ? INVALID_UTF8 : text.getBytes(StandardCharsets.UTF_8);
    putInt(bytes.length).reserve(bytes.length).put(bytes);
    return this;
  }

  /** Writes each of the batch's items, without their count. */
  <T> Request putItems(Collection<T> items, BiConsumer<Request, T> put) {
    item = 0;
    for (T next : items) {
      put.accept(this, next);
      item++;
    }
    return this;
  }

  /** Writes a count and the items. C trusts the count, so another thread must not change them. */
  <T> Request putList(List<T> items, BiConsumer<Request, T> put) {
    List<T> snapshot = List.copyOf(items);
    return putInt(snapshot.size()).putItems(snapshot, put);
  }

  Request putBagSizes(List<? extends List<?>> bags) {
    return putInt(bags.size()).putItems(bags, (request, bag) -> request.putInt(bag.size()));
  }

  Request putInstance(Instance instance) {
    var offsets = new Offsets(instance.text());
    return putText(instance.text())
        .putEntity("head", offsets, instance.head())
        .putEntity("tail", offsets, instance.tail());
  }

  Request putBag(List<Instance> bag) {
    for (int position = 0; position < bag.size(); position++) {
      boolean wasSound = !faults.containsKey(item);
      putInstance(bag.get(position));
      if (wasSound && bag.size() > 1 && faults.containsKey(item)) {
        faults.put(item, "sentence " + position + " of the bag: " + faults.get(item));
      }
    }
    return this;
  }

  Request putExample(Example example) {
    return putInstance(example.instance())
        .putText(example.label())
        .putText(example.id())
        .putBoolean(example.correction());
  }

  Request putDocument(Document document) {
    var offsets = new Offsets(document.text());
    documents.add(offsets);
    List<Mention> mentions = document.mentions();
    putText(document.text()).putBoolean(document.searched()).putInt(mentions.size());
    for (int number = 0; number < mentions.size(); number++) {
      Mention mention = mentions.get(number);
      putEntity("entity " + number, offsets, mention.entity()).putText(mention.id());
    }
    return this;
  }

  Request putName(Name name) {
    return putText(name.name()).putText(name.id()).putText(name.kind());
  }

  Request putNameRow(NameRow row) {
    putText(row.name()).putText(row.id()).putText(row.kind()).putInt(row.aliases().size());
    row.aliases().forEach(this::putText);
    return this;
  }

  Request putDescription(Description description) {
    return putText(description.relation())
        .putText(description.text())
        .putText(description.headKind())
        .putText(description.tailKind())
        .putBoolean(description.symmetric());
  }

  Request putSpan(Span span) {
    if (span.start() < 0 || span.end() < 0) {
      throw RelataException.of(
          Status.INVALID_INPUT,
          "span " + span.start() + ".." + span.end() + " has a negative offset");
    }
    return putInt(span.start()).putInt(span.end());
  }

  Request putKeys(List<SentenceVector> vectors) {
    boolean keyed = vectors.stream().allMatch(vector -> vector.key().isPresent());
    putBoolean(keyed);
    if (keyed) {
      vectors.forEach(vector -> putLong(vector.key().getAsLong()));
    }
    return this;
  }

  Request putOptions(OpenOptions options) {
    return putInt(options.device().ordinal())
        .putInt(options.gpu())
        .putLong(options.memoryBudget())
        .putInt(options.maxCalls())
        .putBoolean(options.int8())
        .putBoolean(options.paperScores())
        .putBoolean(options.f32());
  }

  Request putOptions(IndexOptions options) {
    return putInt(options.features().ordinal())
        .putInt(options.hashes())
        .putInt(options.bands())
        .putInt(options.neighbours())
        .putArgument(options.negative());
  }

  Request putOptions(ExtractOptions options) {
    return putBoolean(options.merge())
        .putBoolean(options.unsplit())
        .putList(options.typeRules(), Request::putTypeRule);
  }

  Request putPath(Path path) {
    return putArgument(path.toFile().getPath());
  }

  /** For a call that one bad item fails. {@code noun} is what its items are called. */
  Request throwIfFaulty(String noun) {
    if (!faults.isEmpty()) {
      int first = Collections.min(faults.keySet());
      throw RelataException.of(Status.INVALID_INPUT, noun + " " + first + ": " + faults.get(first));
    }
    return this;
  }

  private Request putTypeRule(TypeRule rule) {
    return putArgument(rule.relation()).putArgument(rule.head()).putArgument(rule.tail());
  }

  /** Text that belongs to no item, so that its fault is the call's. */
  Request putArgument(String text) {
    Optional<String> fault = Utf16.faultIn(text);
    if (fault.isPresent()) {
      throw RelataException.of(Status.INVALID_ARGUMENT, fault.get());
    }
    return putText(text);
  }

  private Request putEntity(String role, Offsets offsets, Entity entity) {
    if (refuse(Utf16.faultIn(offsets.text(), entity).map(fault -> role + ": " + fault))) {
      return putInt(0).putInt(0).putText("");
    }
    return putInt(offsets.toBytes(entity.start()))
        .putInt(offsets.toBytes(entity.end()))
        .putText(entity.kind());
  }

  private boolean refuse(Optional<String> fault) {
    fault.ifPresent(message -> faults.putIfAbsent(item, message));
    return fault.isPresent();
  }

  private ByteBuffer reserve(int bytes) {
    if (buffer.remaining() < bytes) {
      int needed = Math.addExact(buffer.position(), bytes);
      // Doubling may overflow, and then the need itself is larger.
      buffer =
          ByteBuffer.allocate(Math.max(needed, 2 * needed))
              .order(buffer.order())
              .put(buffer.flip());
    }
    return buffer;
  }
}
