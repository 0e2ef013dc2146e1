package io.millrace.conformance.broker.heap;

import java.time.Duration;
import java.util.Set;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** Keeps records under their ids, and empties its store in one punctuation twice a day. */
final class Sweeper implements Processor<Long, byte[], Long, byte[]> {
    private static final String STORE = "swept";

    @SuppressWarnings("NullAway.Init")
    private KeyValueStore<Long, byte[]> rows;

    static ProcessorSupplier<Long, byte[], Long, byte[]> supplier() {
        return new ProcessorSupplier<>() {
            @Override
            public Sweeper get() {
                return new Sweeper();
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return Set.of(Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), null, null));
            }
        };
    }

    @Override
    public void init(ProcessorContext<Long, byte[]> context) {
        rows = context.getStateStore(STORE);
        context.schedule(Duration.ofHours(12), PunctuationType.STREAM_TIME, nowMs -> {
            try (var all = rows.all()) {
                while (all.hasNext()) {
                    KeyValue<Long, byte[]> row = all.next();
                    context.forward(new Record<>(row.key, row.value, nowMs));
                    rows.delete(row.key);
                }
            }
        });
    }

    @Override
    public void process(Record<Long, byte[]> record) {
        rows.put(Payloads.idOf(record.value()), record.value());
    }
}
