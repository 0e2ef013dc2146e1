package io.millrace.bench.loop;

import static io.millrace.bench.workload.Hopping.ADVANCE_MS;
import static io.millrace.bench.workload.Hopping.SIZE_MS;

import io.millrace.bench.data.Json;
import io.millrace.bench.data.Statistics;
import io.millrace.bench.data.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The workload {@code hopping}. It makes JSON only of the rows that it writes. */
final class HoppingLogic implements Logic {
    private record Window(String key, long startMs) {}

    private static final class Row {
        final Window window;
        Statistics statistics = Statistics.NONE;
        boolean changed;

        Row(Window window) {
            this.window = window;
        }
    }

    private final Map<Window, Row> rows = new HashMap<>();
    private final List<Row> changed = new ArrayList<>();

    @Override
    public void process(ConsumerRecord<String, String> record, Sink sink) {
        long timeMs = record.timestamp();
        for (long startMs = timeMs - timeMs % ADVANCE_MS; startMs + SIZE_MS > timeMs; startMs -= ADVANCE_MS) {
            Row row = rows.computeIfAbsent(new Window(record.key(), startMs), Row::new);
            row.statistics = row.statistics.add(record.value());
            if (!row.changed) {
                row.changed = true;
                changed.add(row);
            }
        }
    }

    @Override
    public void flush(Sink sink) {
        for (Row row : changed) {
            row.changed = false;
            sink.update(Wire.window(row.window.key(), row.window.startMs()), Json.write(row.statistics));
        }
        changed.clear();
    }
}
