package io.millrace.bench.doors;

import io.millrace.bench.Engine;
import io.millrace.trigger.Triggers;
import io.millrace.trigger.WindowResult;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * Early and final counts of windows. The peer has no triggers: its early results are those that leave the cache, and its
 * final ones come from {@code suppress}. Only the final ones are compared.
 */
final class EarlyResults {
    private EarlyResults() {}

    static void measure(Visit visit) {
        var finals = new Outputs();
        var early = new LongAdder();
        var builder = new StreamsBuilder();
        KTable<Windowed<String>, Long> counts = builder.<String, String>stream(visit.size.eventsTopic())
                .peek((key, rowKey) -> finals.noteInput())
                .groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Size.WINDOW))
                .count();
        if (visit.engine == Engine.MILLRACE) {
            Triggers.earlyThenFinal(counts, Visit.COMMIT_INTERVAL, Named.as("results"))
                    .foreach((window, result) -> {
                        if (result instanceof WindowResult.Final<Long> last) {
                            finals.add(window, last.value());
                        } else {
                            early.increment();
                        }
                    });
        } else {
            counts.toStream().foreach((window, count) -> early.increment());
            counts.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                    .toStream()
                    .foreach(finals::add);
        }

        try (var streams = new KafkaStreams(builder.build(), visit.settings())) {
            streams.start();
            finals.await((long) visit.size.eventKeys * Size.WINDOWS, streams, visit, "count an event");
            // The last window never closes, so it must get an early result.
            Visit.await(streams, () -> early.sum() > 0);
        }
    }
}
