package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** A processor with a persistent store of text, which forwards what the step makes of each record. */
record WithStore<R>(BiFunction<KeyValueStore<String, String>, Record<String, String>, R> step)
        implements ProcessorSupplier<String, String, String, R> {
    private static final String STORE = "rows";

    @Override
    public Set<StoreBuilder<?>> stores() {
        return Set.of(Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), TEXT, TEXT));
    }

    @Override
    public Processor<String, String, String, R> get() {
        return new ContextualProcessor<>() {
            @Override
            public void process(Record<String, String> record) {
                context().forward(record.withValue(step.apply(context().getStateStore(STORE), record)));
            }
        };
    }
}
