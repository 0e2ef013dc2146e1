package io.millrace.conformance.interpreter;

import static io.millrace.conformance.interpreter.Scans.byKey;
import static io.millrace.conformance.interpreter.Scans.drain;
import static io.millrace.conformance.interpreter.Scans.text;

import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.Backend;
import io.millrace.conformance.scenario.Option.Layout;
import io.millrace.conformance.scenario.Option.SerdeKind;
import io.millrace.conformance.scenario.Option.StoreKind;
import io.millrace.conformance.scenario.Options;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/** One record's worth of store operations: a write and two reads, each told as text with its result. */
final class StoreExercise {
    private final UserCode store;
    private final SplittableRandom dice;
    private final Object key;
    private final @Nullable Object value;
    private final Object presentValue;
    private final long timestampMs;

    StoreExercise(
            UserCode store,
            @Nullable Object key,
            @Nullable Object value,
            long timestampMs,
            Headers headers,
            SplittableRandom dice) {
        this.store = store;
        this.dice = dice;
        this.key = key == null ? store.anyKey(dice) : key;
        this.presentValue = wrap(store, value == null ? "none" : value, timestampMs, headers);
        this.value = value == null ? null : presentValue;
        this.timestampMs = timestampMs;
    }

    private static Object wrap(UserCode store, Object value, long timestampMs, Headers headers) {
        StoreKind kind = store.get(Option.STORE_KIND);
        Layout layout = store.get(Option.LAYOUT);
        if (layout == Layout.HEADERS && kind != StoreKind.VERSIONED) {
            Headers own = new RecordHeaders(headers.toArray()).add("own", new byte[] {(byte) timestampMs});
            return kind == StoreKind.SESSION
                    ? AggregationWithHeaders.make(value, own)
                    : ValueTimestampHeaders.make(value, timestampMs, own);
        }
        boolean timestamped = layout == Layout.TIMESTAMPED && (kind == StoreKind.KEY_VALUE || kind == StoreKind.WINDOW);
        return timestamped ? ValueAndTimestamp.make(value, timestampMs / 2) : value;
    }

    List<String> run(ProcessingContext context) {
        String name = store.node().storeName();
        switch (store.get(Option.STORE_KIND)) {
            case WINDOW -> {
                WindowStore<Object, Object> windows = context.getStateStore(name);
                return List.of(write(windows), read(windows), read(windows));
            }
            case SESSION -> {
                SessionStore<Object, Object> sessions = context.getStateStore(name);
                return List.of(write(sessions), read(sessions), read(sessions));
            }
            case VERSIONED -> {
                VersionedKeyValueStore<Object, Object> versions = context.getStateStore(name);
                return List.of(write(versions), read(versions), read(versions));
            }
            default -> {
                KeyValueStore<Object, Object> entries = context.getStateStore(name);
                boolean writable = store.node().operator() == Operator.STORE;
                return List.of(writable ? write(entries) : read(entries), read(entries), read(entries));
            }
        }
    }

    private String write(KeyValueStore<Object, Object> entries) {
        Object other = store.anyKey(dice);
        return switch (dice.nextInt(8)) {
            case 0 -> told("delete", other) + Text.of(entries.delete(other));
            case 1 -> told("putIfAbsent", key, value) + Text.of(entries.putIfAbsent(key, value));
            case 2 -> {
                entries.putAll(List.of(KeyValue.pair(other, value), KeyValue.pair(key, value)));
                yield told("putAll", other, key, value);
            }
            default -> {
                entries.put(key, value);
                yield told("put", key, value);
            }
        };
    }

    private String read(KeyValueStore<Object, Object> entries) {
        Object from = bound();
        Object to = bound();
        Object one = store.anyKey(dice);
        return switch (operation(8, 4)) {
            case 0 -> told("all") + text(drain(entries.all()));
            case 1 -> told("reverseAll") + text(drain(entries.reverseAll()));
            case 2 -> told("range", from, to) + text(drain(entries.range(from, to)));
            case 3 -> told("reverseRange", from, to) + text(drain(entries.reverseRange(from, to)));
            case 4 -> told("prefixScan", one) + text(drain(entries.prefixScan(one, store.plainSerde(true))));
            case 5 -> {
                long count = entries.approximateNumEntries();
                // The count is exact only for a store in memory without a cache.
                boolean exact = store.get(Option.BACKEND) == Backend.MEMORY && !store.get(Option.FLIP_CACHING);
                yield told("approximateNumEntries") + (exact ? count : Math.min(count, 0));
            }
            default -> told("get", one) + Text.of(entries.get(one));
        };
    }

    // The peer's stores disagree on whether a deletion moves retention on, so a put at the same time follows each.
    private String write(WindowStore<Object, Object> windows) {
        long startMs = nearbyMs();
        String deletion = "";
        if (value == null || dice.nextInt(3) == 0) {
            Object other = store.anyKey(dice);
            windows.put(other, null, startMs);
            deletion = told("put", other, null, startMs);
        }
        windows.put(key, presentValue, startMs);
        return deletion + told("put", key, presentValue, startMs);
    }

    private String read(WindowStore<Object, Object> windows) {
        Object from = bound();
        Object to = bound();
        long fromMs = Math.max(0, timestampMs - dice.nextInt(50));
        long toMs = Math.max(0, timestampMs + dice.nextInt(-10, 15));
        Instant first = Instant.ofEpochMilli(fromMs);
        Instant last = Instant.ofEpochMilli(toMs);
        boolean instants = dice.nextBoolean();
        // Which of several duplicates a read of one window finds is not defined.
        return switch (operation(store.get(Option.DUPLICATES) ? 8 : 10, 8)) {
            case 0 -> told("all") + text(byKey(windows.all()));
            case 1 -> told("backwardAll") + text(byKey(windows.backwardAll()));
            case 2 ->
                told("fetch", key, fromMs, toMs)
                        + text(drain(instants ? windows.fetch(key, first, last) : windows.fetch(key, fromMs, toMs)));
            case 3 ->
                told("backwardFetch", key, fromMs, toMs)
                        + text(drain(
                                instants
                                        ? windows.backwardFetch(key, first, last)
                                        : windows.backwardFetch(key, fromMs, toMs)));
            case 4 ->
                told("fetch", from, to, fromMs, toMs)
                        + text(byKey(
                                instants
                                        ? windows.fetch(from, to, first, last)
                                        : windows.fetch(from, to, fromMs, toMs)));
            case 5 ->
                told("backwardFetch", from, to, fromMs, toMs)
                        + text(byKey(
                                instants
                                        ? windows.backwardFetch(from, to, first, last)
                                        : windows.backwardFetch(from, to, fromMs, toMs)));
            case 6 ->
                told("fetchAll", fromMs, toMs)
                        + text(byKey(instants ? windows.fetchAll(first, last) : windows.fetchAll(fromMs, toMs)));
            case 7 ->
                told("backwardFetchAll", fromMs, toMs)
                        + text(byKey(
                                instants
                                        ? windows.backwardFetchAll(first, last)
                                        : windows.backwardFetchAll(fromMs, toMs)));
            default -> {
                long startMs = nearbyMs();
                yield told("fetch", key, startMs) + Text.of(windows.fetch(key, startMs));
            }
        };
    }

    private String write(SessionStore<Object, Object> sessions) {
        Windowed<Object> session = nearbySession();
        Windowed<Object> other = new Windowed<>(store.anyKey(dice), session.window());
        String deletion = "";
        if (value == null) {
            sessions.put(other, null);
            deletion = told("put", other, null);
        } else if (dice.nextInt(3) == 0) {
            sessions.remove(other);
            deletion = told("remove", other);
        }
        sessions.put(session, presentValue);
        return deletion + told("put", session, presentValue);
    }

    private String read(SessionStore<Object, Object> sessions) {
        Object one = bound();
        Object other = bound();
        // The peer's session store in memory throws when the bounds are the wrong way round.
        boolean inverted = one != null && other != null && Arrays.compareUnsigned(stored(one), stored(other)) > 0;
        Object from = inverted ? other : one;
        Object to = inverted ? one : other;
        long endMs = Math.max(0, timestampMs - dice.nextInt(50));
        long startMs = Math.max(0, timestampMs + dice.nextInt(-15, 15));
        return switch (operation(9, 8)) {
            case 0 -> told("fetch", key) + text(drain(sessions.fetch(key)));
            case 1 -> told("backwardFetch", key) + text(drain(sessions.backwardFetch(key)));
            case 2 -> told("fetch", from, to) + text(byKey(sessions.fetch(from, to)));
            case 3 -> told("backwardFetch", from, to) + text(byKey(sessions.backwardFetch(from, to)));
            case 4 ->
                told("findSessions", key, endMs, startMs) + text(drain(sessions.findSessions(key, endMs, startMs)));
            case 5 ->
                told("backwardFindSessions", key, endMs, startMs)
                        + text(drain(sessions.backwardFindSessions(key, endMs, startMs)));
            case 6 ->
                told("findSessions", from, to, endMs, startMs)
                        + text(byKey(sessions.findSessions(from, to, endMs, startMs)));
            case 7 ->
                told("backwardFindSessions", from, to, endMs, startMs)
                        + text(byKey(sessions.backwardFindSessions(from, to, endMs, startMs)));
            default -> {
                Windowed<Object> session = nearbySession();
                yield told("fetchSession", session)
                        + Text.of(sessions.fetchSession(
                                key, session.window().start(), session.window().end()));
            }
        };
    }

    private String write(VersionedKeyValueStore<Object, Object> versions) {
        long versionMs = nearbyMs();
        boolean deletes = dice.nextInt(6) == 0;
        // The peer forgets a deletion that has the timestamp of the latest version.
        if ((deletes || value == null) && key != null) {
            var latest = versions.get(key);
            if (latest != null && latest.timestamp() == versionMs) {
                versionMs++;
            }
        }
        return deletes
                ? told("delete", key, versionMs) + Text.of(versions.delete(key, versionMs))
                : told("put", key, value, versionMs) + versions.put(key, value, versionMs);
    }

    private String read(VersionedKeyValueStore<Object, Object> versions) {
        Object one = dice.nextBoolean() ? key : store.anyKey(dice);
        long asOfMs = Math.max(0, timestampMs - dice.nextInt(30));
        return dice.nextInt(3) == 0
                ? told("get", one) + Text.of(versions.get(one))
                : told("get", one, asOfMs) + Text.of(versions.get(one, asOfMs));
    }

    /**
     * Draws one of {@code count} reads. The odd ones below {@code scans} go backwards, and a cached store is spared
     * them: the peer's cache then shows deleted entries, misses sessions, or throws.
     */
    private int operation(int count, int scans) {
        int drawn = dice.nextInt(count);
        return drawn < scans && store.get(Option.FLIP_CACHING) ? drawn / 2 * 2 : drawn;
    }

    /** A time on a coarse grid, so that writes meet. */
    private long nearbyMs() {
        return Math.max(0, timestampMs / 5 - dice.nextInt(3)) * 5;
    }

    /** Its end decides its start, because the order of one key's sessions that end together is not defined. */
    private Windowed<Object> nearbySession() {
        long endMs = nearbyMs();
        return new Windowed<>(key, new SessionWindow(endMs - endMs % 15, endMs));
    }

    private byte @Nullable [] stored(Object bound) {
        TextSerde own = store.keySerde();
        SerdeKind kind = own == null ? store.scenario().settings().get(Option.KEY_SERDE) : own.kind();
        return new TextSerde(kind, true, Options.NONE, store.journal()).serialize("", bound);
    }

    private @Nullable Object bound() {
        return dice.nextInt(4) == 0 ? null : store.anyKey(dice);
    }

    private static String told(String operation, @Nullable Object... arguments) {
        StringBuilder call = new StringBuilder(operation).append('(');
        for (int i = 0; i < arguments.length; i++) {
            call.append(i == 0 ? "" : ", ").append(Text.of(arguments[i]));
        }
        return call.append(") ").toString();
    }
}
