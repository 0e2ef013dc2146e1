package io.millrace.console.query;

import io.millrace.console.query.Question.Form;
import io.millrace.state.typed.StoreFace;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/**
 * All partitions of a store, on whichever instances they are. Immutable, and safe for any thread. A query waits for its
 * answer, and otherwise throws a {@link QueryException}. Bounds are inclusive, and null leaves one open.
 *
 * <p>The types are those of the store's serdes: without {@code Windowed} or {@code ValueAndTimestamp} around them.
 */
public final class RoutedStore<K, V> {
    private final Router router;
    private final String name;
    private final StoreFace<K, V> face;
    private final Options options;
    private final boolean descending;

    RoutedStore(Router router, String name, StoreFace<K, V> face, Options options, boolean descending) {
        this.descending = descending;
        this.router = router;
        this.name = name;
        this.face = face;
        this.options = options;
    }

    /** Returns a view whose queries retry for this long, up to a minute. The default is 10 s. */
    public RoutedStore<K, V> within(Duration timeout) {
        return with(new Options(
                timeout.toMillis(),
                options.standby(),
                options.maxLag(),
                options.partition(),
                options.limit(),
                options.cursor(),
                false));
    }

    /** Returns a view that prefers standbys within {@code acceptable.recovery.lag}. Answers tell their lag. */
    public RoutedStore<K, V> fromStandbys() {
        return with(new Options(
                options.timeoutMs(), true, null, options.partition(), options.limit(), options.cursor(), false));
    }

    /** Returns a view that prefers standbys that are known to be at most this many offsets behind. */
    public RoutedStore<K, V> fromStandbys(long maxLag) {
        return with(new Options(
                options.timeoutMs(), true, maxLag, options.partition(), options.limit(), options.cursor(), false));
    }

    /** Returns a view of one partition. */
    public RoutedStore<K, V> inPartition(int partition) {
        return with(new Options(
                options.timeoutMs(),
                options.standby(),
                options.maxLag(),
                (long) partition,
                options.limit(),
                options.cursor(),
                false));
    }

    /** Returns a view whose pages have at most this many entries, up to 1,000. The default is 100. */
    public RoutedStore<K, V> limit(int limit) {
        return with(new Options(
                options.timeoutMs(),
                options.standby(),
                options.maxLag(),
                options.partition(),
                limit,
                options.cursor(),
                false));
    }

    /** Returns a view that goes on from the {@link Answer#next} of the same query, or with null from the start. */
    public RoutedStore<K, V> after(@Nullable String cursor) {
        return with(new Options(
                options.timeoutMs(),
                options.standby(),
                options.maxLag(),
                options.partition(),
                options.limit(),
                cursor,
                false));
    }

    /** Returns a view whose queries give the newest entries first, or in a key-value store the last keys. */
    public RoutedStore<K, V> descending() {
        return new RoutedStore<>(router, name, face, options, true);
    }

    private RoutedStore<K, V> with(Options other) {
        return new RoutedStore<>(router, name, face, other, descending);
    }

    /** Reads a key of a key-value store, or its latest version in a versioned store. */
    public Answer<K, V> get(K key) {
        return ask(new Question(name, Form.KEY, required(key), null));
    }

    /** Reads the version of a key that was valid at a time. */
    public Answer<K, V> get(K key, Instant asOf) {
        return ask(new Question(name, Form.AS_OF, required(key), null, 0, asOf.toEpochMilli()));
    }

    /** Reads a key-value store in the order of its keys' bytes. */
    public Answer<K, V> range(@Nullable K from, @Nullable K to) {
        return ask(new Question(name, Form.RANGE, bytes(from), bytes(to)));
    }

    /** Reads the keys of a key-value store whose bytes start with those of the prefix. */
    public <P> Answer<K, V> prefix(P prefix, Serializer<P> serializer) {
        byte[] bytes =
                serializer.serialize(face.codec().topic(), Objects.requireNonNull(prefix, "prefix must not be null"));
        return ask(new Question(name, Form.PREFIX, bytes, null));
    }

    /** Reads the windows that start within the bounds, by start and then key. A null key stands for all. */
    public Answer<K, V> windows(@Nullable K key, @Nullable Instant from, @Nullable Instant to) {
        return timed(Form.WINDOWS, bytes(key), from, to);
    }

    /** Reads the sessions that overlap the bounds, by end and then key. A null key stands for all. */
    public Answer<K, V> sessions(@Nullable K key, @Nullable Instant from, @Nullable Instant to) {
        return timed(Form.SESSIONS, bytes(key), from, to);
    }

    /** Reads the versions of a key that were valid at some time within the bounds, oldest first. */
    public Answer<K, V> versions(K key, @Nullable Instant from, @Nullable Instant to) {
        return timed(Form.VERSIONS, required(key), from, to);
    }

    private Answer<K, V> timed(Form form, byte @Nullable [] key, @Nullable Instant from, @Nullable Instant to) {
        return ask(new Question(
                name,
                form,
                key,
                null,
                from == null ? 0 : from.toEpochMilli(),
                to == null ? Long.MAX_VALUE : to.toEpochMilli()));
    }

    private byte @Nullable [] bytes(@Nullable K key) {
        return key == null ? null : required(key);
    }

    private byte[] required(K key) {
        try {
            return face.codec().keyBytes(Objects.requireNonNull(key, "key must not be null"), new RecordHeaders());
        } catch (StreamsException e) {
            throw new QueryException(
                    QueryException.Reason.BAD_KEY,
                    "The key serde of store %s takes no %s."
                            .formatted(name, key.getClass().getName()));
        }
    }

    private Answer<K, V> ask(Question question) {
        Search.Result result = router.ask(question.ordered(descending), options);
        return new Answer<>(
                result.rows().stream().map(row -> row.decode(face.codec())).toList(), result.next(), result.sources());
    }
}
