package io.millrace.operator.suppress;

import io.millrace.metrics.TaskMetrics;
import io.millrace.node.Hold;
import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.BufferEntry;
import io.millrace.operator.Change;
import io.millrace.operator.RowCodec;
import io.millrace.operator.TableView;
import io.millrace.operator.window.WindowRule;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.StoreCodec;
import io.millrace.support.Durations;
import io.millrace.support.Suppression;
import io.millrace.support.SuppressionBuffer;
import io.millrace.time.Boundary;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import io.millrace.time.Timing;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/** Keeps each key's latest update back until event time has moved on far enough, or the buffer is full. */
public final class Suppress<K, V> implements Operator<K, Change<V>>, Holder {
    private final OperatorContext<K, Change<V>> context;
    private final Receiver<K, Change<V>> out;
    private final boolean finalResults;

    /** Counts from a window's end for final results, and otherwise from a key's first buffered update. */
    private final long waitMs;

    private final long sizeMs;
    private final boolean includesEnd;
    private final boolean valuesOwnHeaders;
    private final SuppressionBuffer limits;
    private final StoreCodec<K, V> codec;
    private final UpdateBuffer buffer;
    private final EventClock clock;
    private final TaskMetrics.Buffer meters;

    /** If it holds the sessions of one aggregation, the end of the last that it started with. */
    private final long restoredSessionsMs;

    /** @param windows for final results, those of the aggregations that feed it */
    public Suppress(
            OperatorContext<K, Change<V>> context,
            Receiver<K, Change<V>> out,
            Suppression<?> suppression,
            List<WindowRule> windows,
            String storeName) {
        RowBacked<K, V, KeyValueRows> store = context.rowStore(storeName);
        this.context = context;
        this.out = out;
        this.finalResults = suppression.untilWindowCloses();
        this.waitMs = windows.stream().mapToLong(WindowRule::waitMs).max().orElse(suppression.timeLimitMs());
        this.valuesOwnHeaders = store.rows().spec().format() == DslStoreFormat.HEADERS;
        this.limits = suppression.buffer();
        this.codec = store.codec();
        this.buffer = new UpdateBuffer(store.rows(), context.heapBytes());
        this.clock = context.clock(storeName);
        this.meters = context.meters().buffer(context.nodeName(), storeName);
        this.sizeMs = windows.stream().mapToLong(WindowRule::sizeMs).max().orElse(0);
        this.includesEnd = windows.stream().anyMatch(rule -> rule.kind() != WindowRule.Kind.FIXED);
        this.restoredSessionsMs =
                windows.size() == 1 && windows.get(0).kind() == WindowRule.Kind.SESSION ? buffer.latestMs() : -1;
        context.holdBy(clock, this);
        context.report(() -> buffer.size() == 0
                ? null
                : new Hold(
                        finalResults ? Hold.Cause.WINDOW : Hold.Cause.TIME_LIMIT,
                        buffer.size(),
                        clock.nowMs(),
                        Durations.sum(buffer.firstMs(), waitMs)));
    }

    /**
     * What it does with event time.
     *
     * @param windows for final results, those of the aggregations that feed it
     * @param alreadyFinal whether those emit each window only once, so that no update can come too late
     */
    public static Timing timing(
            Suppression<?> suppression, List<WindowRule> windows, boolean alreadyFinal, String storeName) {
        if (windows.isEmpty()) {
            return Timing.holding(storeName, Boundary.NEVER, new Boundary(suppression.timeLimitMs(), 1, 1), Set.of());
        }
        Boundary closes = windows.get(0).closes();
        Boundary holds = windows.get(0).holds();
        if (Set.copyOf(windows).size() > 1) {
            closes = Boundary.behind(
                    windows.stream().mapToLong(WindowRule::graceMs).min().orElseThrow());
            holds = Boundary.behind(Durations.sum(
                    windows.stream().mapToLong(WindowRule::waitMs).max().orElseThrow(),
                    windows.stream().mapToLong(WindowRule::sizeMs).max().orElseThrow()));
        }
        return Timing.finalOfAggregates(storeName, alreadyFinal ? Boundary.NEVER : closes, holds);
    }

    @Override
    public long oldestMs() {
        return buffer.size() == 0 ? Long.MAX_VALUE : buffer.firstMs() - sizeMs;
    }

    /** Under a time limit a key is due by its first update, and leaves with the timestamp of its last. */
    @Override
    public long disorderMs() {
        return finalResults ? 0 : buffer.disorderMs();
    }

    /** Shows a buffered key as it was before it entered the buffer, and any other as the parent has it. */
    public static <K, V> TableView<K, V> view(String store, TableView<K, V> parent) {
        return new TableView<>() {
            @Override
            public Set<String> stores() {
                Set<String> stores = new LinkedHashSet<>();
                stores.add(store);
                stores.addAll(parent.stores());
                return stores;
            }

            @Override
            public Lookup<K, V> open(OperatorContext<?, ?> context) {
                RowBacked<K, V, KeyValueRows> opened = context.rowStore(store);
                KeyValueRows rows = opened.rows();
                StoreCodec<K, V> codec = opened.codec();
                Lookup<K, V> unsuppressed = parent.open(context);
                return new Lookup<>() {
                    @Override
                    public @Nullable ValueAndTimestamp<V> get(K key, Headers headers) {
                        Row row = rows.get(codec.keyBytes(key, headers));
                        if (row == null) {
                            return unsuppressed.get(key, headers);
                        }
                        BufferEntry entry = UpdateBuffer.entryOf(row);
                        return ValueAndTimestamp.make(
                                codec.value(entry.priorValue(), ValueOrigins.priorHeaders(row, entry)),
                                RowCodec.NO_TIMESTAMP);
                    }

                    @Override
                    public void close() {
                        unsuppressed.close();
                    }
                };
            }
        };
    }

    @Override
    public void accept(@Nullable K key, @Nullable Change<V> change, long timestampMs, Headers headers) {
        if (key == null || change == null) {
            context.dropped("its key is null");
            return;
        }
        clock.observe(timestampMs);
        byte[] keyBytes = codec.keyBytes(key, headers);
        Window window = finalResults ? ((Windowed<?>) key).window() : null;
        hold(keyBytes, change, window != null ? window.end() : plausible(timestampMs), headers);
        if (window != null && window.start() <= restoredSessionsMs && change.newValue() != null) {
            // Half a commit can leave a session here that the aggregation does not have, and so will never retract.
            buffer.sessionsWithin(keyBytes, window)
                    .forEach(merged ->
                            hold(merged.key, new Change<>(null, null), merged.timeMs, new RecordHeaders(headers)));
        }
        release();
        if (isOverfull() && !limits.emitEarly() && !waitsForWatermark()) {
            throw new StreamsException(("The buffer of %s is full, with %d of %d records and %d of %d bytes. "
                            + "Raise the limit in its BufferConfig, or suppress for a shorter time.")
                    .formatted(
                            context.nodeName(), buffer.size(), limits.maxRecords(), buffer.bytes(), limits.maxBytes()));
        }
        while (limits.emitEarly() && isOverfull() && buffer.size() > 0) {
            emitFirst();
        }
        meters.counts().add((double) buffer.size());
        meters.sizes().add((double) buffer.bytes());
    }

    @Override
    public void close() {
        buffer.close();
    }

    /** Under a timestamp from the future, a key would wait for ever, and all its later updates with it. */
    private long plausible(long timestampMs) {
        long highestMs = clock.highestMs();
        return Math.min(timestampMs, highestMs == EventClock.UNKNOWN ? context.currentSystemTimeMs() : highestMs);
    }

    /**
     * Whether it holds what Kafka Streams would have let go: for the watermark, or for the last millisecond of a window
     * that includes its end. A strict limit was not chosen with those in mind.
     */
    private boolean waitsForWatermark() {
        return buffer.size() > 0 && buffer.firstMs() <= clock.highestMs() - waitMs + (includesEnd ? 1 : 0);
    }

    /** A key that is buffered already keeps its place, and the value that it had before it entered. */
    private void hold(byte[] keyBytes, Change<V> change, long timeMs, Headers headers) {
        Row row = buffer.get(keyBytes);
        BufferEntry held = row == null ? null : UpdateBuffer.entryOf(row);
        // A buffered deletion has no value whose headers and timestamp the old one could inherit.
        InputCursor oldInput = held == null || held.newValue() == null ? null : held.input();
        Headers oldHeaders =
                !valuesOwnHeaders ? headers : new RecordHeaders(oldInput == null ? null : oldInput.headers());
        byte[] oldValue = codec.valueBytes(change.oldValue(), oldHeaders);
        byte[] newValue = codec.valueBytes(change.newValue(), headers);
        List<Header> origins = new ArrayList<>(0);
        Header prior = valuesOwnHeaders && row != null && held != null ? ValueOrigins.ofPrior(row, held) : null;
        if (prior != null) {
            origins.add(prior);
        }
        if (valuesOwnHeaders && oldValue != null) {
            origins.add(
                    ValueOrigins.ofOld(oldHeaders, oldInput == null ? RowCodec.NO_TIMESTAMP : oldInput.timestamp()));
        }
        BufferEntry entry = held == null
                ? new BufferEntry(context.input(), oldValue, oldValue, newValue, timeMs)
                : new BufferEntry(context.input(), held.priorValue(), oldValue, newValue, held.bufferTimeMs());
        buffer.put(keyBytes, entry, held, origins);
    }

    @Override
    public void release() {
        while (buffer.size() > 0 && clock.isClosed(buffer.firstMs(), waitMs)) {
            emitFirst();
        }
    }

    private boolean isOverfull() {
        return buffer.size() > limits.maxRecords() || buffer.bytes() > limits.maxBytes();
    }

    /** Forwards the update as if the input that made it had just arrived. */
    private void emitFirst() {
        byte[] keyBytes = buffer.takeFirst();
        Row row = Objects.requireNonNull(buffer.get(keyBytes));
        BufferEntry entry = UpdateBuffer.entryOf(row);
        Headers priorHeaders = ValueOrigins.priorHeaders(row, entry);
        buffer.remove(keyBytes, entry);
        // A window that ends deleted was never shown, so there is nothing to retract.
        if (finalResults && entry.newValue() == null) {
            return;
        }
        Headers headers = entry.input().headers();
        long timestampMs = entry.input().timestamp();
        InputCursor input = context.input();
        InputCursor resume = input.copy();
        input.moveTo(entry.input());
        InputCursor.Stored before = input.passOn(new InputCursor.Stored(keyBytes, entry.newValue()));
        try {
            K key = codec.key(keyBytes, headers);
            // Downstream has seen none of the buffered values, so the one to retract is the one from before them.
            Change<V> change =
                    new Change<>(codec.value(entry.newValue(), headers), codec.value(entry.priorValue(), priorHeaders));
            meters.emits().add(1);
            out.accept(key, change, timestampMs, headers);
        } catch (Exception e) {
            context.failed(
                    entry.input(),
                    new Record<>(null, null, Math.max(0, timestampMs), headers),
                    keyBytes,
                    entry.newValue(),
                    e);
        } finally {
            input.passOn(before);
            input.moveTo(resume);
        }
    }
}
