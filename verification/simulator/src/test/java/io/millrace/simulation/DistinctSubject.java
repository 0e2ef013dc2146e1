package io.millrace.simulation;

import io.millrace.api.Distinct;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;

/** The ids are few, so most records are duplicates, and each id is forgotten several times. */
record DistinctSubject(boolean byKey) implements Subject {
    private static final Duration WITHIN = Duration.ofMillis(1_200);

    private String idOf(String value) {
        return byKey ? "" : "id" + Subject.numberOf(value) % 2;
    }

    @Override
    public KStream<String, String> addBelow(KStream<String, String> input) {
        return byKey
                ? Distinct.byKey(input, WITHIN, Named.as("once"))
                : Distinct.by(input, (key, value) -> idOf(value), Serdes.String(), WITHIN, Named.as("once"));
    }

    @Override
    public void begin(World world) {}

    @Override
    public List<Outcome> owed(List<Event> sent, long reachedMs) {
        Map<String, Long> passedMs = new HashMap<>();
        List<Outcome> first = new ArrayList<>();
        for (Event event : sent) {
            String id = event.key() + idOf(event.value());
            if (event.timestampMs() - passedMs.getOrDefault(id, 0L) >= WITHIN.toMillis()) {
                passedMs.put(id, event.timestampMs());
                first.add(Outcome.of(event));
            }
        }
        return first;
    }
}
