package io.millrace.bench.loop;

import io.millrace.bench.data.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The workload {@code count}. */
final class CountLogic implements Logic {
    private static final class Row {
        final String key;
        long count;
        boolean changed;

        Row(String key) {
            this.key = key;
        }
    }

    private final Map<String, Row> rows = new HashMap<>();
    private final List<Row> changed = new ArrayList<>();

    @Override
    public void process(ConsumerRecord<String, String> record, Sink sink) {
        Row row = rows.computeIfAbsent(record.key(), Row::new);
        row.count++;
        if (!row.changed) {
            row.changed = true;
            changed.add(row);
        }
    }

    @Override
    public void flush(Sink sink) {
        for (Row row : changed) {
            row.changed = false;
            sink.update(Wire.text(row.key), Wire.number(row.count));
        }
        changed.clear();
    }
}
