package io.millrace.bench.doors;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.streams.KafkaStreams;

/** The results of a running application. */
final class Outputs {
    private final LongAdder count = new LongAdder();
    private final LongAdder answers = new LongAdder();
    private final CompletableFuture<Visit.Moment> firstInput = new CompletableFuture<>();

    /** Starts the clock at the first input, so that the application's start does not count. */
    void noteInput() {
        if (!firstInput.isDone()) {
            firstInput.complete(Visit.Moment.now());
        }
    }

    void add(Object key, Object value) {
        answers.add(Visit.fingerprint(key, value));
        count.increment();
    }

    /** Waits for that many results, and records the time for each event. */
    void await(long expected, KafkaStreams streams, Visit visit, String operation) {
        Visit.await(streams, () -> count.sum() >= expected);
        visit.record(operation, Size.EVENTS, firstInput.join(), answers.sum());
    }
}
