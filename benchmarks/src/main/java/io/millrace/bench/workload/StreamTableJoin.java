package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/** Joins a stream with a table that one record in ten updates. */
final class StreamTableJoin implements Workload {
    @Override
    public String name() {
        return "stream-table-join";
    }

    @Override
    public double rightShare() {
        return 0.1;
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        KTable<String, String> table = ports.right().toTable(Materialized.with(TEXT, TEXT));
        ports.output(ports.left().join(table, Joins::combine), TEXT, TEXT);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> {
            String row = null;
            for (Event event : events) {
                if (event.right()) {
                    row = event.value();
                } else if (row != null) {
                    result.add(Wire.text(key), Wire.text(Joins.combine(event.value(), row)));
                }
            }
        });
    }
}
