package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;

/** Counts the records of each key. */
record Count(String name, Map<String, String> settings) implements Workload {
    @Override
    public void build(Ports ports) {
        ports.output(ports.left().groupByKey().count().toStream(), TEXT, Serdes.Long());
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> result.add(Wire.text(key), Wire.number(events.size())));
    }
}
