package io.millrace.bench.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * The measured JVM. It counts per key and answers each record at once, so that output shows when a task runs and not
 * when a cache is flushed. An answer is the record's value, the count and the instance's name.
 */
final class Counter {
    static final String CLOSE = "close";
    static final String LEAVE = "leave";
    private static final String STORE = "counts";

    private Counter() {}

    /** Takes the instance's name, the input, the output, and settings as name=value. Then awaits a line of input. */
    public static void main(String[] arguments) throws IOException {
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        var settings = new Properties();
        Stream.of(arguments)
                .skip(3)
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> settings.put(pair[0], pair[1]));
        var streams = new KafkaStreams(topology(arguments[0], arguments[1], arguments[2]), settings);
        streams.setStateListener((state, before) -> {
            if (state == KafkaStreams.State.ERROR) {
                Runtime.getRuntime().halt(1);
            }
        });
        streams.start();
        // Without a line, the parent has ended.
        String order = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        if (LEAVE.equals(order)) {
            streams.close(CloseOptions.groupMembershipOperation(GroupMembershipOperation.LEAVE_GROUP));
        } else if (CLOSE.equals(order)) {
            streams.close();
        }
        Runtime.getRuntime().halt(0);
    }

    private static Topology topology(String instance, String input, String output) {
        var builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.Long()));
        builder.stream(input, Consumed.with(Serdes.String(), Serdes.String()))
                .process(() -> new Count(instance), STORE)
                .to(output, Produced.with(Serdes.String(), Serdes.String()));
        return builder.build();
    }

    private static final class Count extends ContextualProcessor<String, String, String, String> {
        private final String instance;

        Count(String instance) {
            this.instance = instance;
        }

        @Override
        public void process(Record<String, String> record) {
            KeyValueStore<String, Long> counts = context().getStateStore(STORE);
            long count = Objects.requireNonNullElse(counts.get(record.key()), 0L) + 1;
            counts.put(record.key(), count);
            context().forward(record.withValue(record.value() + " " + count + " " + instance));
        }
    }
}
