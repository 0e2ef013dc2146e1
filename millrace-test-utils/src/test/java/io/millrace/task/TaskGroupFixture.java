package io.millrace.task;

import static java.time.Duration.ofMillis;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests that each start one {@link TaskGroup}, which is closed after them. */
abstract class TaskGroupFixture {
    static final long YEAR_2099_MS = 4_070_908_800_000L;

    @TempDir
    Path directory;

    TaskGroup app;

    @AfterEach
    void stop() {
        app.close();
    }

    TaskGroup start(Consumer<StreamsBuilder> topology) {
        return start(Map.of(), topology);
    }

    TaskGroup start(Map<String, Object> settings, Consumer<StreamsBuilder> topology) {
        app = new TaskGroup(directory, settings, topology);
        return app;
    }

    static KStream<String, String> input(StreamsBuilder builder, String topic) {
        return builder.stream(topic);
    }

    static KGroupedStream<String, String> byValue(KStream<String, String> stream) {
        return stream.groupBy((key, value) -> value);
    }

    /** Final counts in tumbling windows without grace. */
    static KTable<Windowed<String>, Long> counts(KGroupedStream<String, String> stream, long sizeMs) {
        return stream.windowedBy(TimeWindows.ofSizeWithNoGrace(ofMillis(sizeMs)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count();
    }

    static KTable<Windowed<String>, Long> runningCounts(KGroupedStream<String, String> stream, long sizeMs) {
        return stream.windowedBy(TimeWindows.ofSizeWithNoGrace(ofMillis(sizeMs)))
                .count();
    }

    static void show(KTable<Windowed<String>, ?> table) {
        table.toStream((window, result) -> window.key() + "@" + window.window().start())
                .mapValues(result -> result.toString())
                .to("out");
    }
}
