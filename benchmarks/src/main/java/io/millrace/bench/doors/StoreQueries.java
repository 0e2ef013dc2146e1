package io.millrace.bench.doors;

import static org.apache.kafka.streams.StoreQueryParameters.fromNameAndType;

import io.millrace.broker.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.query.StateQueryResult;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;

/** Queries of a table, of windows and of sessions, in an instance that has processed all its input. */
final class StoreQueries {
    private static final String ROWS = "rows";
    private static final String WINDOWS = "windows";
    private static final String SESSIONS = "sessions";
    private static final int CHECKED = 500;
    private static final Instant END = Instant.EPOCH.plus(Size.WINDOW.multipliedBy(Size.WINDOWS));

    private final Visit visit;
    private final KafkaStreams streams;

    private StoreQueries(Visit visit, KafkaStreams streams) {
        this.visit = visit;
        this.streams = streams;
    }

    static void measure(Visit visit) {
        Size size = visit.size;
        var seen = new LongAdder();
        var builder = new StreamsBuilder();
        builder.stream(size.rowsTopic()).peek((key, row) -> seen.increment()).toTable(Materialized.as(ROWS));
        KGroupedStream<String, String> events = builder.<String, String>stream(size.eventsTopic())
                .peek((key, row) -> seen.increment())
                .groupByKey();
        Duration grace = Duration.ofHours(1);
        events.windowedBy(TimeWindows.ofSizeAndGrace(Size.WINDOW, grace)).count(Materialized.as(WINDOWS));
        events.windowedBy(SessionWindows.ofInactivityGapAndGrace(Size.SESSION_GAP, grace))
                .count(Materialized.as(SESSIONS));

        try (var streams = new KafkaStreams(builder.build(), visit.settings())) {
            streams.start();
            Visit.await(streams, () -> seen.sum() >= size.rows + Size.EVENTS);
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", visit.bootstrapServers))) {
                List<String> inputs = List.of(size.rowsTopic(), size.eventsTopic());
                Visit.await(streams, () -> new Topics(admin).uncommitted(visit.applicationId, inputs) == 0);
            }
            var queries = new StoreQueries(visit, streams);
            queries.ofRows();
            queries.ofWindows();
        }
    }

    private ReadOnlyKeyValueStore<String, String> rows() {
        return streams.store(fromNameAndType(ROWS, QueryableStoreTypes.keyValueStore()));
    }

    private void ofRows() {
        ReadOnlyKeyValueStore<String, String> rows = rows();
        int keys = visit.size.rows;
        visit.repeat("get", CHECKED, random -> rows.get(rowKey(random)).hashCode());
        visit.repeat(
                "store() and get", CHECKED, random -> rows().get(rowKey(random)).hashCode());
        visit.repeat(
                "query() of a key",
                CHECKED,
                random -> query(ROWS, KeyQuery.withKey(rowKey(random)))
                        .getOnlyPartitionResult()
                        .getResult()
                        .hashCode());
        visit.repeat("range of 20 rows", CHECKED, random -> {
            int first = random.nextInt(keys);
            return drain(rows.range(Size.key(first), Size.key(first + 19)));
        });
        visit.repeat("query() of 20 rows", CHECKED, random -> {
            int first = random.nextInt(keys);
            return drain(query(ROWS, RangeQuery.withRange(Size.key(first), Size.key(first + 19))));
        });
        var prefixes = new StringSerializer();
        visit.repeat("prefixScan of 10 rows", CHECKED, random -> {
            String key = rowKey(random);
            return drain(rows.prefixScan(key.substring(0, key.length() - 1), prefixes));
        });
        visit.repeat("all rows", 1, random -> drain(rows.all()));
    }

    private void ofWindows() {
        ReadOnlyWindowStore<String, Long> windows =
                streams.store(fromNameAndType(WINDOWS, QueryableStoreTypes.windowStore()));
        ReadOnlySessionStore<String, Long> sessions =
                streams.store(fromNameAndType(SESSIONS, QueryableStoreTypes.sessionStore()));
        visit.repeat(
                "a key's 10 windows", CHECKED, random -> drain(windows.fetch(eventKey(random), Instant.EPOCH, END)));
        visit.repeat(
                "query() of 10 windows",
                CHECKED,
                random -> drain(query(
                        WINDOWS, WindowKeyQuery.withKeyAndWindowStartRange(eventKey(random), Instant.EPOCH, END))));
        visit.repeat("a window's keys", 1, random -> {
            Instant start = Instant.EPOCH.plus(Size.WINDOW.multipliedBy(random.nextInt(Size.WINDOWS)));
            return drain(windows.fetchAll(start, start));
        });
        visit.repeat("a key's 10 sessions", CHECKED, random -> drain(sessions.fetch(eventKey(random))));
    }

    private String rowKey(SplittableRandom random) {
        return Size.key(random.nextInt(visit.size.rows));
    }

    private String eventKey(SplittableRandom random) {
        return Size.key(random.nextInt(visit.size.eventKeys));
    }

    private <R> StateQueryResult<R> query(String store, Query<R> query) {
        return streams.query(StateQueryRequest.inStore(store).withQuery(query));
    }

    private static long drain(StateQueryResult<? extends KeyValueIterator<?, ?>> result) {
        return result.getPartitionResults().values().stream()
                .mapToLong(partition -> drain(partition.getResult()))
                .sum();
    }

    private static long drain(KeyValueIterator<?, ?> entries) {
        try (entries) {
            long answers = 0;
            while (entries.hasNext()) {
                KeyValue<?, ?> entry = entries.next();
                Object value = entry.value instanceof ValueAndTimestamp<?> stamped ? stamped.value() : entry.value;
                answers += Visit.fingerprint(entry.key, value);
            }
            return answers;
        }
    }
}
