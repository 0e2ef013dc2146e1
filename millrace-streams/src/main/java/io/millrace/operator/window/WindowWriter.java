package io.millrace.operator.window;

import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.Change;
import io.millrace.operator.RowCodec;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.operator.TableWriter;
import io.millrace.state.LiveRows;
import io.millrace.state.RowBacked;
import io.millrace.state.WindowRows;
import io.millrace.time.EventClock;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.jspecify.annotations.Nullable;

/** What {@link TableWriter} is to other tables, for a table in a window store. */
public final class WindowWriter<K, A> {
    private final OperatorContext<Windowed<K>, Change<A>> context;
    private final Receiver<Windowed<K>, Change<A>> out;
    private final WindowRows rows;
    private final RowCodec<K, A> codec;
    private final boolean sendsOldValues;
    private final boolean forwardsWrites;

    /** Without {@code emitsUpdates} nothing is sent on: the caller emits windows as they close. */
    public WindowWriter(
            OperatorContext<Windowed<K>, Change<A>> context,
            Receiver<Windowed<K>, Change<A>> out,
            TableOutput output,
            boolean emitsUpdates) {
        RowBacked<K, A, WindowRows> store = context.rowStore(output.store());
        this.context = context;
        this.out = out;
        this.rows = store.rows();
        this.codec = new RowCodec<>(store);
        this.sendsOldValues = output.sendsOldValues();
        this.forwardsWrites = emitsUpdates
                && !rows.emitTo(codec.forwarding(
                        context,
                        out,
                        sendsOldValues,
                        (key, row) -> new Windowed<>(key, new TimeWindow(row.startMs(), row.endMs()))));
    }

    public static <K, A> TableView<Windowed<K>, A> view(String store) {
        return new TableView<>() {
            @Override
            public Set<String> stores() {
                return Set.of(store);
            }

            @Override
            public Lookup<Windowed<K>, A> open(OperatorContext<?, ?> context) {
                RowBacked<K, A, WindowRows> opened = context.rowStore(store);
                WindowRows rows = opened.rows();
                RowCodec<K, A> codec = new RowCodec<>(opened);
                return (key, headers) -> codec.valueAndTimestamp(
                        rows.get(
                                codec.keyBytes(key.key(), headers), key.window().start()),
                        headers);
            }
        };
    }

    /**
     * Emits this table's windows as they close.
     *
     * @param spanMs from a window's start to the first time that is not in it
     */
    WindowCloser<K, A> closer(EventClock clock, long graceMs, long sizeMs, long spanMs) {
        return new WindowCloser<>(context, out, codec, clock, graceMs, new WindowCloser.ByStart(rows, sizeMs, spanMs));
    }

    public WindowRows rows() {
        return rows;
    }

    /** Null unless its rows can be objects. An update that is sent on at once is no longer ours. */
    @Nullable
    LiveRows<A> live() {
        return forwardsWrites ? null : codec.live(rows);
    }

    public RowCodec<K, A> codec() {
        return codec;
    }

    /**
     * Updates one window.
     *
     * @param lookedUp the key's bytes if the store was just read with them, else null
     * @param headers those of the input
     */
    public void write(
            K key, byte @Nullable [] lookedUp, Window window, @Nullable A newValue, long timestampMs, Headers headers) {
        Headers written = codec.headersToWrite(newValue, headers);
        byte[] keyBytes = codec.keyBytesToWrite(key, lookedUp, written);
        byte[] valueBytes = codec.valueBytes(newValue, written);
        // Not the aggregate that the caller went on from: that may be a new one, another window's, or changed in place.
        A oldValue = forwardsWrites && sendsOldValues ? codec.value(rows.get(keyBytes, window.start()), headers) : null;
        // A deletion has no timestamp of its own.
        long rowTimestampMs = valueBytes == null ? context.input().timestamp() : timestampMs;
        if (!rows.offer(keyBytes, window.start(), valueBytes, rowTimestampMs, codec.kept(written))) {
            // The result lacks whatever the window had before it expired.
            context.late(window, timestampMs, context.timeOfStore(rows.spec().name()));
        } else if (forwardsWrites) {
            out.accept(
                    new Windowed<>(key, window),
                    new Change<>(newValue, oldValue),
                    timestampMs,
                    context.derive(headers));
        }
    }
}
