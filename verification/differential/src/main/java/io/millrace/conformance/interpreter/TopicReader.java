package io.millrace.conformance.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.StoreKind;
import io.millrace.conformance.scenario.Shape;
import io.millrace.conformance.scenario.Step;
import io.millrace.conformance.scenario.Trace.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;

/** Moves the records that a driver has produced into the journal. */
final class TopicReader {
    private final TopologyTestDriver driver;
    private final Journal journal;
    private final Set<List<String>> liveChangelogKeys = new HashSet<>();
    private final Map<String, Retention> retentionByTopic = new HashMap<>();

    TopicReader(TopologyTestDriver driver, Journal journal, List<UserCode> nodes) {
        this.driver = driver;
        this.journal = journal;
        for (UserCode code : nodes) {
            StoreKind kind = code.get(Option.STORE_KIND);
            if (kind != StoreKind.KEY_VALUE
                    && (code.node().shape() == Shape.STORE
                            || code.get(Option.MATERIALIZED) == Option.Materialization.SUPPLIER)) {
                retentionByTopic.put(
                        DriverRun.APPLICATION_ID + "-" + code.node().storeName() + "-changelog",
                        new Retention(kind, new StoreFactory(code).retention().toMillis()));
            }
        }
    }

    static boolean isChangelog(String topic) {
        return topic.endsWith("-changelog");
    }

    void read(Predicate<String> topics) {
        ByteArrayDeserializer bytes = new ByteArrayDeserializer();
        for (String topic : driver.producedTopicNames().stream().filter(topics).toList()) {
            List<TestRecord<byte[], byte[]>> records =
                    driver.createOutputTopic(topic, bytes, bytes).readRecordsToList();
            if (isChangelog(topic)) {
                Retention retention = retentionByTopic.get(topic);
                readChangelog(topic, retention == null ? records : retention.retained(records));
            } else {
                Kind kind = topic.startsWith(DriverRun.APPLICATION_ID + "-") ? Kind.REPARTITION : Kind.OUTPUT;
                records.forEach(record -> journal.add(kind, topic, text(record)));
            }
        }
    }

    /** Millrace coalesces writes per key and commit, so only the net effect of a step on each key is compared. */
    private void readChangelog(String topic, List<TestRecord<byte[], byte[]>> records) {
        Map<String, TestRecord<byte[], byte[]>> lastByKey = new TreeMap<>();
        records.forEach(record -> lastByKey.put(Text.exactly(record.key()), record));
        lastByKey.forEach((key, record) -> {
            if (record.value() != null) {
                liveChangelogKeys.add(List.of(topic, key));
                journal.add(Kind.CHANGELOG, topic, text(record));
            } else if (liveChangelogKeys.remove(List.of(topic, key))) {
                // No restore reads a tombstone's headers, and the peer's own stores disagree on them.
                // Its time, which depends on which of several deletions is logged, counts only in a store that keeps
                // time.
                String time = retentionByTopic.containsKey(topic) ? " @" + record.timestamp() : "";
                journal.add(Kind.CHANGELOG, topic, key + " : null" + time);
            }
        });
    }

    private static String text(TestRecord<byte[], byte[]> record) {
        // The peer forgets a source record's bytes once a sink has sent anything, so they count only before processing.
        if (record.headers().lastHeader("__streams.errors.exception") != null
                && !Text.of(record.value()).equals(Step.POISON)) {
            return "dead letter @" + record.timestamp() + " " + Text.of(comparable(record.headers()));
        }
        return Text.exactly(record.key()) + " : " + Text.exactly(record.value()) + " @" + record.timestamp() + " "
                + Text.of(comparable(record.headers()));
    }

    /** Blanks a dead letter's stack trace, and its message where the engine worded it. */
    private static Headers comparable(Headers headers) {
        Headers kept = new RecordHeaders();
        for (Header header : headers) {
            boolean enginesOwn = header.key().equals("__streams.errors.stacktrace")
                    || (header.key().equals("__streams.errors.message")
                            && !Text.of(header.value()).equals(PlantedFailure.MESSAGE));
            kept.add(header.key(), enginesOwn ? "...".getBytes(UTF_8) : header.value());
        }
        return kept;
    }
}
