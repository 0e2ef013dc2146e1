package io.millrace.bench.loop;

import static io.millrace.bench.workload.Session.GAP_MS;

import io.millrace.bench.data.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The workload {@code session}. It counts on each key's records being in order, and so never merges sessions. */
final class SessionLogic implements Logic {
    private static final class Row {
        final String key;
        final long startMs;
        long endMs;
        long count;
        boolean changed;
        byte @Nullable [] writtenAs;

        Row(String key, long startMs) {
            this.key = key;
            this.startMs = startMs;
        }
    }

    private final Map<String, Row> latest = new HashMap<>();
    private final List<Row> changed = new ArrayList<>();

    @Override
    public void process(ConsumerRecord<String, String> record, Sink sink) {
        Row row = latest.get(record.key());
        if (row == null || record.timestamp() - row.endMs > GAP_MS) {
            row = new Row(record.key(), record.timestamp());
            latest.put(record.key(), row);
        }
        row.endMs = record.timestamp();
        row.count++;
        if (!row.changed) {
            row.changed = true;
            changed.add(row);
        }
    }

    @Override
    public void flush(Sink sink) {
        for (Row row : changed) {
            if (row.writtenAs != null) {
                sink.update(row.writtenAs, null);
            }
            row.changed = false;
            row.writtenAs = Wire.session(row.key, row.startMs, row.endMs);
            sink.update(row.writtenAs, Wire.number(row.count));
        }
        changed.clear();
    }
}
