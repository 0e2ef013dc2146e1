package io.millrace.simulation.flow;

import io.millrace.simulation.flow.Windows.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/** Tumbling windows as a user writes them: with a window store, and a punctuator that follows stream time. */
final class WindowProcessor extends ContextualProcessor<String, String, String, String> {
    static final long INTERVAL_MS = 100;

    private final Windows windows;
    private final String storeName;

    private WindowProcessor(Windows windows, String storeName) {
        this.windows = windows;
        this.storeName = storeName;
    }

    static KStream<String, String> addTo(
            StreamsBuilder builder, KStream<String, String> stream, Windows windows, String storeName) {
        Duration retention = Duration.ofMillis(windows.sizeMs() + windows.graceMs() + 2 * INTERVAL_MS);
        builder.addStateStore(Stores.windowStoreBuilder(
                Stores.inMemoryWindowStore(storeName, retention, Duration.ofMillis(windows.sizeMs()), false),
                Serdes.String(),
                Serdes.String()));
        return stream.process(() -> new WindowProcessor(windows, storeName), storeName);
    }

    @Override
    public void init(ProcessorContext<String, String> context) {
        super.init(context);
        context.schedule(Duration.ofMillis(INTERVAL_MS), PunctuationType.STREAM_TIME, this::emit);
    }

    /** A row is the highest timestamp, and the sum. */
    @Override
    public void process(Record<String, String> record) {
        long startMs = record.timestamp() - record.timestamp() % windows.sizeMs();
        if (isClosed(startMs, context().currentStreamTimeMs())) {
            return;
        }
        String[] row = Objects.requireNonNullElse(store().fetch(record.key(), startMs), "0/")
                .split("/", 2);
        store().put(
                        record.key(),
                        Math.max(Long.parseLong(row[0]), record.timestamp()) + "/" + Item.sum(row[1], record.value()),
                        startMs);
    }

    private void emit(long nowMs) {
        List<KeyValue<Windowed<String>, String>> rows = new ArrayList<>();
        try (KeyValueIterator<Windowed<String>, String> all = store().all()) {
            all.forEachRemaining(rows::add);
        }
        for (KeyValue<Windowed<String>, String> each : rows) {
            long startMs = each.key.window().start();
            if (isClosed(startMs, nowMs)) {
                String[] row = each.value.split("/", 2);
                context().forward(new Record<>(spanAt(startMs).label(each.key.key()), row[1], Long.parseLong(row[0])));
                store().put(each.key.key(), null, startMs);
            }
        }
    }

    private boolean isClosed(long startMs, long nowMs) {
        return windows.openUntilMs(spanAt(startMs)) < nowMs;
    }

    private Span spanAt(long startMs) {
        return new Span(startMs, startMs + windows.sizeMs() - 1);
    }

    private WindowStore<String, String> store() {
        return context().getStateStore(storeName);
    }
}
