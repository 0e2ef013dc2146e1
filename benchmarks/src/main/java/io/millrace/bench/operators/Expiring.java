package io.millrace.bench.operators;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.api.Expiry;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;

/** A table whose old rows are deleted. By hand, a punctuator sweeps the store ten times in each age. */
public final class Expiring implements Aging {
    private static final String STORE = "rows";

    @Override
    public String name() {
        return "expiry";
    }

    @Override
    public void build(Ports ports) {
        ports.addStore(
                Stores.timestampedKeyValueStoreBuilder(Stores.persistentTimestampedKeyValueStore(STORE), TEXT, TEXT));
        ports.output(ports.left().process(Sweeper::new, STORE), TEXT, TEXT);
    }

    @Override
    public void buildForMillrace(Ports ports) {
        KTable<String, String> rows = ports.left().toTable(Materialized.with(TEXT, TEXT));
        ports.output(
                Expiry.after(rows, Duration.ofMillis(AGE_MS), Named.as("old")).toStream(), TEXT, TEXT);
    }

    private static final class Sweeper extends ContextualProcessor<String, String, String, String> {
        private boolean ended;

        @Override
        public void init(ProcessorContext<String, String> context) {
            super.init(context);
            context.schedule(Duration.ofMillis(AGE_MS / 10), PunctuationType.STREAM_TIME, this::sweep);
        }

        @Override
        public void process(Record<String, String> record) {
            rows().put(record.key(), ValueAndTimestamp.make(record.value(), record.timestamp()));
            context().forward(record);
            if (record.value().equals(END) && !ended) {
                ended = true;
                sweep(record.timestamp());
            }
        }

        private void sweep(long nowMs) {
            try (var all = rows().all()) {
                all.forEachRemaining(row -> {
                    if (row.value.timestamp() + AGE_MS <= nowMs) {
                        rows().put(row.key, null);
                        context().forward(new Record<String, String>(row.key, null, nowMs));
                    }
                });
            }
        }

        private TimestampedKeyValueStore<String, String> rows() {
            return context().getStateStore(STORE);
        }
    }

    @Override
    public void expect(Feed feed, Tally result) {
        input(feed)
                .filter(event -> event.timestampMs() + AGE_MS > feed.endMs())
                .forEach(event -> result.add(Wire.text(event.key()), Wire.text(event.value())));
    }
}
