package io.millrace.conformance.broker.heap;

import java.util.Set;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** Keeps records under their ids and passes them on. Now and then it reads its store, and fails if that is wrong. */
final class Keeper implements FixedKeyProcessor<Long, byte[], byte[]> {
    private static final int SCANS = 4;
    private static final int LEAKS = 500;

    /** Enough to get past an iterator's first page. */
    private static final int LEAKED_ROWS = 5;

    private final String store;
    private final Payloads payloads;
    private final int interval;
    private final boolean leaks;
    private long kept;

    @SuppressWarnings("NullAway.Init")
    private FixedKeyProcessorContext<Long, byte[]> context;

    @SuppressWarnings("NullAway.Init")
    private KeyValueStore<Long, byte[]> rows;

    private Keeper(String store, Load load, boolean leaks) {
        this.store = store;
        this.payloads = load.payloads();
        this.interval = Math.max(1, load.items() / (leaks ? LEAKS : SCANS * load.partitions()));
        this.leaks = leaks;
    }

    static FixedKeyProcessorSupplier<Long, byte[], byte[]> scanning(Load load) {
        return supplier("scanned", load, false);
    }

    static FixedKeyProcessorSupplier<Long, byte[], byte[]> leaking(Load load) {
        return supplier("leaked", load, true);
    }

    private static FixedKeyProcessorSupplier<Long, byte[], byte[]> supplier(String store, Load load, boolean leaks) {
        return new FixedKeyProcessorSupplier<>() {
            @Override
            public Keeper get() {
                return new Keeper(store, load, leaks);
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return Set.of(Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(store), null, null));
            }
        };
    }

    @Override
    public void init(FixedKeyProcessorContext<Long, byte[]> context) {
        this.context = context;
        rows = context.getStateStore(store);
        kept = countAll();
    }

    @Override
    public void process(FixedKeyRecord<Long, byte[]> record) {
        if (!Payloads.isTick(record.value())) {
            rows.put(Payloads.idOf(record.value()), record.value());
            kept++;
            if (leaks && kept % interval == 0) {
                expect(Math.min(kept, LEAKED_ROWS), count(rows.all(), LEAKED_ROWS));
            } else if (!leaks && kept % interval == 0 && Long.bitCount(kept / interval) == 1) {
                // Only when the store has doubled, so that all scans together read it twice.
                expect(kept, countAll());
            }
        }
        context.forward(record);
    }

    private long countAll() {
        try (var all = rows.all()) {
            return count(all, Long.MAX_VALUE);
        }
    }

    private long count(KeyValueIterator<Long, byte[]> iterator, long limit) {
        long count = 0;
        for (; count < limit && iterator.hasNext(); count++) {
            KeyValue<Long, byte[]> row = iterator.next();
            if (row.key != Payloads.idOf(row.value) || !payloads.isIntact(row.value)) {
                throw new IllegalStateException("Row %d of store '%s' is damaged.".formatted(row.key, store));
            }
        }
        return count;
    }

    private void expect(long expected, long read) {
        if (read != expected) {
            throw new IllegalStateException("Store '%s' showed %d rows of %d.".formatted(store, read, expected));
        }
    }
}
