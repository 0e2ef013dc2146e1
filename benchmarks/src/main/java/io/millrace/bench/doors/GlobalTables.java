package io.millrace.bench.doors;

import static org.apache.kafka.streams.StoreQueryParameters.fromNameAndType;

import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/** Loads the rows into a global table, and joins each event with the row that it names. */
final class GlobalTables {
    private static final String STORE = "rows";

    private GlobalTables() {}

    static void measure(Visit visit) {
        var joined = new Outputs();
        var builder = new StreamsBuilder();
        GlobalKTable<String, String> rows = builder.globalTable(visit.size.rowsTopic(), Materialized.as(STORE));
        builder.<String, String>stream(visit.size.eventsTopic())
                .peek((key, rowKey) -> joined.noteInput())
                .join(rows, (key, rowKey) -> rowKey, (rowKey, row) -> row)
                .foreach(joined::add);

        Visit.Moment start = Visit.Moment.now();
        try (var streams = new KafkaStreams(builder.build(), visit.settings())) {
            // It returns once the table is loaded.
            streams.start();
            Object last = streams.store(fromNameAndType(STORE, QueryableStoreTypes.keyValueStore()))
                    .get(Size.key(visit.size.rows - 1));
            visit.record("start and load the table", 1, start, last.hashCode());
            joined.await(Size.EVENTS + Size.PARTITIONS, streams, visit, "join an event");
        }
    }
}
