package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.util.HashMap;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/** Joins each row of a table with the row of another that its value names. */
final class ForeignKeyJoin implements Workload {
    @Override
    public String name() {
        return "foreign-key-join";
    }

    @Override
    public int defaultRecords() {
        return 1_000_000;
    }

    @Override
    public double rightShare() {
        return 0.1;
    }

    @Override
    public boolean repartitions() {
        return true;
    }

    @Override
    public void build(Ports ports) {
        KTable<String, String> left = ports.left().toTable(Materialized.with(TEXT, TEXT));
        KTable<String, String> right = ports.right().toTable(Materialized.with(TEXT, TEXT));
        ports.output(left.join(right, Event::foreignKeyOf, Joins::combine).toStream(), TEXT, TEXT);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        var leftRows = new HashMap<String, String>();
        var rightRows = new HashMap<String, String>();
        feed.events().forEach(event -> (event.right() ? rightRows : leftRows).put(event.key(), event.value()));
        leftRows.forEach((key, left) -> {
            String right = rightRows.get(Event.foreignKeyOf(left));
            if (right != null) {
                result.add(Wire.text(key), Wire.text(Joins.combine(left, right)));
            }
        });
    }
}
