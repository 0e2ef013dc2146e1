package io.millrace.bench.loop;

import static io.millrace.bench.workload.StreamJoin.WITHIN_MS;

import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Joins;
import io.millrace.bench.workload.Ports;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The workload {@code stream-join}. It keeps every record, so it need not read its inputs in step. */
final class JoinLogic implements Logic {
    /** No two records of the input share a timestamp. */
    private record Sides(NavigableMap<Long, String> left, NavigableMap<Long, String> right) {}

    private final Map<String, Sides> rows = new HashMap<>();

    @Override
    public void process(ConsumerRecord<String, String> record, Sink sink) {
        Sides sides = rows.computeIfAbsent(record.key(), key -> new Sides(new TreeMap<>(), new TreeMap<>()));
        boolean right = record.topic().equals(Ports.RIGHT);
        long timeMs = record.timestamp();
        String value = record.value();
        (right ? sides.right() : sides.left()).put(timeMs, value);
        sink.changelog(Wire.window(record.key(), timeMs), Wire.text(value));
        var others = (right ? sides.left() : sides.right()).subMap(timeMs - WITHIN_MS, timeMs + WITHIN_MS + 1);
        for (String other : others.values()) {
            String joined = right ? Joins.combine(other, value) : Joins.combine(value, other);
            sink.output(Wire.text(record.key()), Wire.text(joined));
        }
    }
}
