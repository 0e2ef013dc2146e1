package io.millrace.bench.operators;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Reports each key that has been silent for an age. By hand, one store has each key's time, and a punctuator reads another
 * that is ordered by time, from where it last stopped.
 */
public final class Timeouts implements Aging {
    private static final String BY_KEY = "by-key";
    private static final String BY_TIME = "by-time";

    @Override
    public String name() {
        return "timers";
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        ports.addStore(Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(BY_KEY), TEXT, Serdes.Long()));
        ports.addStore(Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(BY_TIME), TEXT, TEXT));
        ports.output(ports.left().process(ByHand::new, BY_KEY, BY_TIME), TEXT, Serdes.Long());
    }

    @Override
    public void buildForMillrace(Ports ports) {
        WithTimers.build(ports);
    }

    /** A class of its own, which Kafka Streams never loads. */
    @SuppressWarnings("NullAway.Init")
    private static final class WithTimers implements TimerProcessor<String, String, String, Long> {
        private ProcessorContext<String, Long> context;
        private Timers<String> timers;

        static void build(Ports ports) {
            ports.output(
                    ports.left().process(Timers.processor(WithTimers::new), Named.as("silence")), TEXT, Serdes.Long());
        }

        @Override
        public void init(ProcessorContext<String, Long> given, Timers<String> own) {
            context = given;
            timers = own;
        }

        @Override
        public void process(Record<String, String> record) {
            timers.set(record.key(), "silent", Instant.ofEpochMilli(record.timestamp() + AGE_MS));
        }

        @Override
        public void onTimer(Timer<String> timer) {
            context.forward(new Record<>(timer.key(), timer.timestamp(), timer.timestamp()));
        }
    }

    private static final class ByHand extends ContextualProcessor<String, String, String, Long> {
        private long firedToMs;

        @Override
        public void init(ProcessorContext<String, Long> context) {
            super.init(context);
            context.schedule(Duration.ofSeconds(1), PunctuationType.STREAM_TIME, this::fire);
        }

        @Override
        public void process(Record<String, String> record) {
            Long oldMs = byKey().get(record.key());
            if (oldMs != null) {
                byTime().put(rowKey(oldMs, record.key()), null);
                if (oldMs <= record.timestamp()) {
                    context().forward(new Record<>(record.key(), oldMs, oldMs));
                }
            }
            long dueMs = record.timestamp() + AGE_MS;
            byKey().put(record.key(), dueMs);
            byTime().put(rowKey(dueMs, record.key()), "");
        }

        private void fire(long nowMs) {
            try (var due = byTime().range(rowKey(firedToMs, ""), rowKey(nowMs + 1, ""))) {
                due.forEachRemaining(row -> {
                    long dueMs = HexFormat.fromHexDigitsToLong(row.key, 0, 16);
                    String key = row.key.substring(16);
                    byTime().put(row.key, null);
                    byKey().put(key, null);
                    context().forward(new Record<>(key, dueMs, dueMs));
                });
            }
            firedToMs = nowMs;
        }

        private static String rowKey(long dueMs, String key) {
            return HexFormat.of().toHexDigits(dueMs) + key;
        }

        private KeyValueStore<String, Long> byKey() {
            return context().getStateStore(BY_KEY);
        }

        private KeyValueStore<String, String> byTime() {
            return context().getStateStore(BY_TIME);
        }
    }

    @Override
    public void expect(Feed feed, Tally result) {
        Map<String, Long> dueMs = new HashMap<>();
        input(feed).forEach(event -> {
            Long oldMs = dueMs.put(event.key(), event.timestampMs() + AGE_MS);
            if (oldMs != null && oldMs <= event.timestampMs()) {
                result.add(Wire.text(event.key()), Wire.number(oldMs));
            }
        });
        dueMs.forEach((key, timeMs) -> {
            if (timeMs <= feed.endMs()) {
                result.add(Wire.text(key), Wire.number(timeMs));
            }
        });
    }
}
