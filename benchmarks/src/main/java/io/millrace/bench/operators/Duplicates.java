package io.millrace.bench.operators;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.api.Distinct;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/** Passes a key once in each age. By hand, a window store remembers the keys. */
public final class Duplicates implements Aging {
    private static final String STORE = "seen";
    private static final Duration AGE = Duration.ofMillis(AGE_MS);

    @Override
    public String name() {
        return "distinct";
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        ports.addStore(
                Stores.windowStoreBuilder(Stores.persistentWindowStore(STORE, AGE, AGE, false), TEXT, Serdes.Long()));
        ports.output(ports.left().process(ByHand::new, STORE), TEXT, TEXT);
    }

    @Override
    public void buildForMillrace(Ports ports) {
        ports.output(Distinct.byKey(ports.left(), AGE, Named.as("once")), TEXT, TEXT);
    }

    private static final class ByHand extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            WindowStore<String, Long> seen = context().getStateStore(STORE);
            try (var earlier = seen.fetch(record.key(), record.timestamp() - AGE_MS + 1, record.timestamp())) {
                if (earlier.hasNext()) {
                    return;
                }
            }
            seen.put(record.key(), record.timestamp(), record.timestamp());
            context().forward(record);
        }
    }

    @Override
    public void expect(Feed feed, Tally result) {
        Map<String, Long> passedMs = new HashMap<>();
        input(feed).forEach(event -> {
            Long firstMs = passedMs.get(event.key());
            if (firstMs == null || event.timestampMs() - firstMs >= AGE_MS) {
                passedMs.put(event.key(), event.timestampMs());
                result.add(Wire.text(event.key()), Wire.text(event.value()));
            }
        });
    }
}
