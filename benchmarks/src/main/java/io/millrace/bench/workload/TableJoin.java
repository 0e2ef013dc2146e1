package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/** Joins two tables by key. */
final class TableJoin implements Workload {
    @Override
    public String name() {
        return "table-join";
    }

    @Override
    public double rightShare() {
        return 0.5;
    }

    @Override
    public void build(Ports ports) {
        KTable<String, String> left = ports.left().toTable(Materialized.with(TEXT, TEXT));
        KTable<String, String> right = ports.right().toTable(Materialized.with(TEXT, TEXT));
        ports.output(left.join(right, Joins::combine).toStream(), TEXT, TEXT);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> Joins.lastLeft(events)
                .flatMap(left -> Joins.lastRight(events).map(right -> Joins.combine(left, right)))
                .ifPresent(joined -> result.add(Wire.text(key), Wire.text(joined))));
    }
}
