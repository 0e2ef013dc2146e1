package io.millrace.state.typed;

import io.millrace.state.EmitListener;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.Rows;
import io.millrace.state.StoreSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/** The rows of an application's own byte store. Reading it from other threads is as safe as that store makes it. */
abstract class CustomRows<R extends Rows<R>> implements Rows<R> {
    final StoreAdapter adapter;
    final IsolationLevel isolation;

    CustomRows(StoreAdapter adapter, IsolationLevel isolation) {
        this.isolation = isolation;
        this.adapter = adapter;
    }

    @Override
    public final StoreSpec spec() {
        return adapter.spec;
    }

    @Override
    public final boolean emitTo(EmitListener listener) {
        return adapter.emitTo(listener);
    }

    @Override
    public final boolean isOrderedByTime() {
        return false;
    }

    @Override
    public final Position position() {
        return adapter.position(isolation);
    }

    @Override
    public final boolean isOpen() {
        return adapter.isOpen();
    }

    final @Nullable Row row(byte[] key, long startMs, long endMs, byte @Nullable [] packed) {
        return packed == null ? null : adapter.layout.unpack(key, startMs, endMs, packed);
    }

    final RowIterator windows(KeyValueIterator<Windowed<Bytes>, byte[]> entries) {
        return scan(
                entries,
                entries::close,
                entry -> row(
                        entry.key.key().get(),
                        entry.key.window().start(),
                        entry.key.window().end(),
                        entry.value));
    }

    /** Reads the whole scan, since byte stores promise no order across keys. Meant for the windows that close at one time. */
    static RowIterator sorted(RowIterator rows, ToLongFunction<Row> time) {
        List<Row> all = new ArrayList<>();
        try (rows) {
            rows.forEachRemaining(all::add);
        }
        all.sort(Comparator.comparingLong(time).thenComparing(Row::key, Arrays::compareUnsigned));
        return scan(all.iterator(), () -> {}, row -> row);
    }

    /** Entries that make no row are left out. */
    static <T> RowIterator scan(Iterator<T> entries, Runnable close, Function<T, @Nullable Row> toRow) {
        return new RowIterator() {
            private @Nullable Row head;

            @Override
            public boolean hasNext() {
                while (head == null && entries.hasNext()) {
                    head = toRow.apply(entries.next());
                }
                return head != null;
            }

            @Override
            public Row peek() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return Objects.requireNonNull(head);
            }

            @Override
            public Row next() {
                Row next = peek();
                head = null;
                return next;
            }

            @Override
            public void close() {
                close.run();
            }
        };
    }
}
