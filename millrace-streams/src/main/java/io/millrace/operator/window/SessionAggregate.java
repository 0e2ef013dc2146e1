package io.millrace.operator.window;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.Change;
import io.millrace.operator.Fold;
import io.millrace.operator.RowCodec;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import io.millrace.support.Durations;
import io.millrace.time.EventClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.Merger;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/** Aggregates in sessions: a record and all the sessions of its key that lie within the gap of it become one. */
public final class SessionAggregate<K, V, A> implements Operator<K, V> {
    private final OperatorContext<Windowed<K>, Change<A>> context;
    private final Receiver<Windowed<K>, Change<A>> out;
    private final long gapMs;
    private final long waitMs;
    private final Fold<K, V, A> fold;
    private final Merger<? super K, A> merger;
    private final EventClock clock;
    private final SessionRows rows;
    private final RowCodec<K, A> codec;
    private final boolean sendsOldValues;
    private final boolean forwardsWrites;
    private final SessionReach reach;
    private final @Nullable WindowCloser<K, A> closer;

    /** How far behind the clock a session may end and still be merged. */
    private final long reachMs;

    /** The sessions that the current record joins. */
    private final List<Row> neighbours = new ArrayList<>();

    public SessionAggregate(
            OperatorContext<Windowed<K>, Change<A>> context,
            Receiver<Windowed<K>, Change<A>> out,
            SessionWindows windows,
            boolean emitsOnClose,
            Fold<K, V, A> fold,
            Merger<? super K, A> merger,
            TableOutput output,
            EventClock clock) {
        RowBacked<K, A, SessionRows> store = context.rowStore(output.store());
        this.context = context;
        this.out = out;
        this.gapMs = windows.inactivityGap();
        this.waitMs = waitMs(windows);
        this.fold = fold;
        this.merger = merger;
        this.clock = clock;
        this.rows = store.rows();
        this.codec = new RowCodec<>(store);
        this.sendsOldValues = output.sendsOldValues();
        this.forwardsWrites = !emitsOnClose && !rows.emitTo(this::forwardHeld);
        this.reach = context.shared(output.store() + "/reach", SessionReach.class, () -> new SessionReach(rows));
        CacheFlush.arrange(context, output, rows, clock::nowMs);
        this.closer = emitsOnClose
                ? new WindowCloser<>(context, out, codec, clock, waitMs, new WindowCloser.ByEnd(rows))
                : null;
        // A closed session that has had its final result stays as it is, or its records would count in two.
        // With running results, a record that is out of order also joins one that the store or the cache retains, as
        // in Kafka Streams.
        long openMs = Durations.sum(waitMs, 1);
        this.reachMs = emitsOnClose || output.feedsFinalResults()
                ? openMs
                : Math.max(rows.spec().shape().retentionMs(), rows.spec().caching() ? keptMs(windows) : openMs);
    }

    /** How long after its last record a session closes. */
    public static long waitMs(SessionWindows windows) {
        return Durations.sum(windows.inactivityGap(), windows.gracePeriodMs());
    }

    /** For how long a session can lie within the gap of a record whose own session would be open. */
    public static long keptMs(SessionWindows windows) {
        return Durations.sum(Durations.sum(waitMs(windows), windows.inactivityGap()), 1);
    }

    public static <K, A> TableView<Windowed<K>, A> view(String store) {
        return new TableView<>() {
            @Override
            public Set<String> stores() {
                return Set.of(store);
            }

            @Override
            public Lookup<Windowed<K>, A> open(OperatorContext<?, ?> context) {
                RowBacked<K, A, SessionRows> opened = context.rowStore(store);
                SessionRows rows = opened.rows();
                RowCodec<K, A> codec = new RowCodec<>(opened);
                return (key, headers) -> {
                    Window session = key.window();
                    Row row = rows.get(codec.keyBytes(key.key(), headers), session.start(), session.end());
                    return ValueAndTimestamp.make(codec.value(row, headers), session.end());
                };
            }
        };
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        if (key == null) {
            context.dropped("its key is null");
            return;
        }
        clock.observe(timestampMs);
        if (closer != null) {
            closer.emitClosed(headers);
        }
        byte[] keyBytes = codec.keyBytes(key, headers);
        findNeighbours(keyBytes, timestampMs);
        long startMs = timestampMs;
        long endMs = timestampMs;
        for (int i = 0; i < neighbours.size(); i++) {
            startMs = Math.min(startMs, neighbours.get(i).startMs());
            endMs = Math.max(endMs, neighbours.get(i).endMs());
        }
        if (endMs < clock.closeTimeMs(waitMs)) {
            context.late(new SessionWindow(startMs, endMs), timestampMs, clock.nowMs());
            return;
        }
        // User code runs before the first write, so that a failure which a handler skips leaves every session whole.
        A aggregate = fold.orInitial(null);
        for (int i = 0; i < neighbours.size(); i++) {
            aggregate = merger.apply(key, aggregate, codec.value(neighbours.get(i), headers));
        }
        aggregate = fold.add(key, value, aggregate);
        Headers written = codec.headersToWrite(aggregate, headers);
        byte[] writtenKey = codec.keyBytesToWrite(key, keyBytes, written);
        byte[] valueBytes = codec.valueBytes(aggregate, written);

        // Any longer session is announced as replaced, even by one with the same bounds.
        for (int i = 0; startMs < endMs && i < neighbours.size(); i++) {
            delete(keyBytes, neighbours.get(i), headers);
        }
        reach.note(startMs, endMs);
        if (!rows.offer(writtenKey, startMs, endMs, valueBytes, timestampMs, codec.kept(written))) {
            context.late(
                    new SessionWindow(startMs, endMs),
                    timestampMs,
                    context.timeOfStore(rows.spec().name()));
        } else if (forwardsWrites) {
            forward(key, startMs, endMs, aggregate, null, new RecordHeaders());
        } else if (closer != null) {
            closer.expect(endMs);
        }
    }

    private void findNeighbours(byte[] keyBytes, long timestampMs) {
        neighbours.clear();
        long earliestEndMs = Math.max(Math.max(0, timestampMs - gapMs), clock.oldestRetainedMs(reachMs));
        long latestStartMs = Durations.sum(timestampMs, gapMs);
        try (RowIterator found =
                rows.recall(keyBytes, earliestEndMs, reach.latestEndMs(latestStartMs, clock), latestStartMs)) {
            while (found.hasNext()) {
                neighbours.add(found.next());
            }
        }
    }

    private void delete(byte[] keyBytes, Row session, Headers headers) {
        Header[] kept = codec.kept(codec.headersToWrite(null, headers));
        rows.put(
                keyBytes,
                session.startMs(),
                session.endMs(),
                null,
                context.input().timestamp(),
                kept);
        if (forwardsWrites) {
            A old = sendsOldValues ? codec.value(session, headers) : null;
            // The key as the store has it, which differs from the record's if its serde loses detail.
            forward(codec.key(session, headers), session.startMs(), session.endMs(), null, old, new RecordHeaders());
        }
    }

    private void forwardHeld(Row current, @Nullable Row previous) {
        // Where values have headers of their own, those go with the update, and a deletion has none.
        Headers headers = rows.spec().format() == DslStoreFormat.HEADERS
                ? new RecordHeaders(current.value() == null ? Row.NO_HEADERS : current.headers())
                : context.input().headers();
        K key = codec.key(current, headers);
        A value = codec.value(current, headers);
        A old = sendsOldValues ? codec.value(previous, headers) : null;
        forward(key, current.startMs(), current.endMs(), value, old, new RecordHeaders(headers));
    }

    private void forward(K key, long startMs, long endMs, @Nullable A value, @Nullable A old, Headers headers) {
        out.accept(new Windowed<>(key, new SessionWindow(startMs, endMs)), new Change<>(value, old), endMs, headers);
    }
}
