package io.millrace.bench.operators;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.api.Async;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import io.millrace.bench.workload.Workload;
import java.util.Map;
import org.apache.kafka.streams.kstream.Named;

/** Calls the {@link Service} for each record. Kafka Streams waits for each call. */
public record Lookup(String name, Map<String, String> settings) implements Workload {
    public static final int IN_FLIGHT = 2_000;

    /** Kafka Streams needs 20 ms for each, so it sits out larger runs. */
    public static final int MAX_BLOCKING_RECORDS = 10_000;

    /** A key's calls follow each other, so a hot key would set the pace for any engine that keeps their order. */
    @Override
    public Shape shape() {
        return new Shape(1_000_000, 1, 100);
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        Service service = new Service();
        ports.output(
                ports.leftThrough(
                        input -> input.mapValues(value -> service.call(value).join())),
                TEXT,
                TEXT);
    }

    @Override
    public void buildForMillrace(Ports ports) {
        Service service = new Service();
        ports.output(
                ports.leftThrough(input ->
                        Async.mapValues(input, (key, value) -> service.call(value), IN_FLIGHT, Named.as("lookup"))),
                TEXT,
                TEXT);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.events().forEach(event -> result.add(Wire.text(event.key()), Wire.text(Service.answerTo(event.value()))));
    }
}
