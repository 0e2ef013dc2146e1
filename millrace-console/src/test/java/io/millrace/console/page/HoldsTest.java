package io.millrace.console.page;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.api.Async;
import io.millrace.api.AsyncOptions;
import io.millrace.api.Distinct;
import io.millrace.api.Expiry;
import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import io.millrace.console.Reply;
import io.millrace.trigger.Triggers;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

/** What the diagnosis says of each operator that can keep a record back. */
class HoldsTest extends Diagnosed {
    private static final Duration DAY = Duration.ofDays(1);

    /** With the minute and second at which its first is due: after a record at 1:45, and after one at 5:06. */
    private record Holder(String node, String words, String firstDue, String lastDue) {
        String pattern(String due, String remedy) {
            return "%s.*reaches 1970-01-01 00:%s.*%s".formatted(words, due, remedy);
        }
    }

    private static final List<Holder> HOLDERS = List.of(
            new Holder("fixed", "their window closes", "02:00", "05:20"),
            new Holder("sliding", "their window closes", "01:45", "05:06"),
            new Holder("session", "their window closes", "02:05", "05:26"),
            new Holder("final", "their window closes.*1 result", "02:00", "05:20"),
            new Holder("limit", "their time limit ends.*1 update", "02:05", "05:26"),
            new Holder("trigger", "their window closes", "02:00", "05:20"),
            new Holder("left-this-join", "the join's window closes", "02:30", "05:51"),
            new Holder("outer-outer-other-join", "the join's window closes", "02:30", "05:51"),
            new Holder("grace", "grace period ends", "02:05", "05:26"),
            new Holder("deadline", "Timers wait for event time", "02:05", "05:26"));

    private void addHoldersByEventTime() {
        TimeWindows windows = TimeWindows.ofSizeWithNoGrace(TWENTY);
        EmitStrategy onClose = EmitStrategy.onWindowClose();
        end(input.groupByKey()
                .windowedBy(windows)
                .emitStrategy(onClose)
                .count(Named.as("fixed"))
                .toStream());
        end(input.groupByKey()
                .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(TWENTY))
                .emitStrategy(onClose)
                .count(Named.as("sliding"))
                .toStream());
        end(input.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(TWENTY))
                .emitStrategy(onClose)
                .count(Named.as("session"))
                .toStream());
        end(input.groupByKey()
                .windowedBy(windows)
                .count()
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())
                        .withName("final"))
                .toStream());
        end(input.groupBy((key, value) -> key)
                .count()
                .suppress(Suppressed.untilTimeLimit(TWENTY, Suppressed.BufferConfig.unbounded())
                        .withName("limit"))
                .toStream());
        end(Triggers.earlyThenFinal(
                input.groupByKey().windowedBy(windows).count(), Duration.ofDays(1), Named.as("trigger")));
        KStream<String, String> quiet = builder.stream(topic("quiet"));
        JoinWindows within = JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(45));
        end(input.leftJoin(
                quiet,
                (left, right) -> left,
                within,
                StreamJoined.<String, String, String>as("left").withName("left")));
        end(quiet.outerJoin(
                input,
                (left, right) -> right,
                within,
                StreamJoined.<String, String, String>as("outer").withName("outer")));
        KTable<String, String> table = builder.table(
                topic("table"),
                Materialized.as(Stores.persistentVersionedKeyValueStore("versions", Duration.ofDays(1))));
        end(input.leftJoin(
                table,
                (left, right) -> left,
                Joined.<String, String, String>as("grace").withGracePeriod(TWENTY)));
        end(input.process(Timers.processor(() -> new Deadline(false)), Named.as("deadline")));
        end(Expiry.after(input.toTable(Materialized.as("rows")), TWENTY, Named.as("expiry"))
                .toStream());
    }

    private void addOtherHolders() {
        end(input.process(Timers.processor(() -> new Deadline(true)), Named.as("reminder")));
        end(Expiry.afterWallClock(input.toTable(Materialized.as("sessions")), DAY, Named.as("logout"))
                .toStream());
        end(input.process(batching(PunctuationType.STREAM_TIME, TWENTY), Named.as("batch")));
        end(input.process(batching(PunctuationType.WALL_CLOCK_TIME, DAY), Named.as("digest")));
        AsyncOptions<String, String> patient =
                AsyncOptions.maxInFlight(4).withTimeout(DAY).withBackoff(DAY, DAY);
        end(Async.mapValues(input, (key, value) -> new CompletableFuture<String>(), patient, Named.as("lookup")));
        end(Async.mapValues(
                input,
                (key, value) -> CompletableFuture.<String>failedFuture(new IllegalStateException()),
                patient,
                Named.as("refused")));
        end(Distinct.byKey(input, DAY, Named.as("once")));
    }

    private static ProcessorSupplier<String, String, String, String> batching(PunctuationType type, Duration interval) {
        return () -> new Processor<>() {
            @Override
            public void init(ProcessorContext<String, String> context) {
                context.schedule(Duration.ofSeconds(7), type, timeMs -> {}).cancel();
                context.schedule(interval, type, timeMs -> {});
            }

            @Override
            public void process(Record<String, String> record) {}
        };
    }

    /** Reports a key 20 s after its latest record, or a day later by the wall clock. */
    private static final class Deadline implements TimerProcessor<String, String, String, String> {
        private final boolean byWallClock;
        private ProcessorContext<String, String> context;
        private Timers<String> timers;

        Deadline(boolean byWallClock) {
            this.byWallClock = byWallClock;
        }

        @Override
        public void init(ProcessorContext<String, String> given, Timers<String> own) {
            context = given;
            timers = own;
        }

        @Override
        public void process(Record<String, String> record) {
            if (byWallClock) {
                timers.setWallClock(record.key(), "quiet", Instant.now().plus(DAY));
            } else {
                timers.set(
                        record.key(),
                        "quiet",
                        Instant.ofEpochMilli(record.timestamp()).plus(TWENTY));
            }
        }

        @Override
        public void onTimer(Timer<String> timer) {
            context.forward(new Record<>(timer.key(), timer.name(), timer.timestamp()));
        }
    }

    /** The text of each finding that is about a node. None may be blamed for passing nothing meanwhile. */
    private static Map<String, String> byNode(KafkaStreams streams) {
        Map<String, String> texts = new HashMap<>();
        for (JsonNode finding : findings(streams)) {
            if (finding.get("kind").asText().equals("PASSES_NOTHING")) {
                throw new IllegalStateException(text(finding));
            }
            if (!finding.get("nodes").isEmpty()) {
                texts.merge(finding.at("/nodes/0").asText(), text(finding), String::concat);
            }
        }
        return texts;
    }

    private static void says(KafkaStreams streams, Map<String, String> patterns) {
        Map<String, String> texts = byNode(streams);
        assertThat(texts).containsOnlyKeys(patterns.keySet());
        patterns.forEach((node, pattern) -> assertThat(texts.get(node)).containsPattern(pattern));
    }

    @Test
    void eachSaysWhatItWaitsForWithInputFlowingAndStopped() {
        addHoldersByEventTime();
        addOtherHolders();
        KafkaStreams streams = rig.start(builder.build(), Map.of("statestore.cache.max.bytes", 0));
        Map<String, String> always = Map.of(
                "reminder", "Timers wait for the wall clock.*The first is due at 2",
                "digest", "A punctuator waits for the wall clock.*runs next at 2",
                "lookup", "lookup holds [\\d,]+ records. Its oldest open call");

        Map<String, String> flowing = new HashMap<>(always);
        HOLDERS.forEach(holder -> flowing.put(holder.node(), holder.pattern(holder.firstDue(), "of new records")));
        flowing.put("batch", "A punctuator waits for event time.*reaches 1970-01-01 00:02:00.*of new records");
        flowing.put("refused", "Asynchronous calls fail.*1 record whose last call failed");
        flowing.put("once", "once dropped .* because it is a duplicate");
        eventually(() -> {
            sendAt(105);
            says(streams, flowing);
        });

        // Each lets out what it had, and is left with the last record.
        sendAt(205);
        rig.send(new ProducerRecord<>(rig.input, null, 306_000L, "another key", "value"));
        Map<String, String> stopped = new HashMap<>(always);
        HOLDERS.forEach(
                holder -> stopped.put(holder.node(), holder.pattern(holder.lastDue(), "millrace.idle.advance.ms")));
        stopped.put("batch", "reaches 1970-01-01 00:05:20.*punctuate by the wall clock");
        stopped.put("refused", "2 records whose last call failed");
        stopped.put("expiry", "Rows will expire.*reaches 1970-01-01 00:05:26.*millrace.idle.advance.ms");
        stopped.put("logout", "Rows will expire.*The first is due at 2");
        eventually(() -> says(streams, stopped));
        assertThat(findings(streams).stream()
                        .map(finding -> finding.get("kind").asText())
                        .distinct())
                .containsExactly("FAILING_CALLS", "SLOW_CALLS", "HELD", "NO_INPUT", "SCHEDULED");
        assertThat(Reply.get(streams, "/api/history").ok().findValues("input"))
                .anyMatch(rate -> rate.doubleValue() > 0);
    }

    @Test
    void theSettingThatIsAdvisedLetsEverythingOut() {
        addHoldersByEventTime();
        KafkaStreams streams =
                rig.start(builder.build(), Map.of("statestore.cache.max.bytes", 0, "millrace.idle.advance.ms", 200));
        sendAt(105);

        eventually(() -> {
            JsonNode status = status(streams);
            Set<String> reached = new HashSet<>(status.get("flows").findValuesAsText("node"));
            List<String> ends = status.get("topology").findParents("children").stream()
                    .filter(node -> node.get("name").asText().contains("FOREACH"))
                    .map(node -> node.get("name").asText())
                    .toList();
            assertThat(ends).hasSize(HOLDERS.size() + 1);
            assertThat(reached).containsAll(ends);
            assertThat(status.get("holds")).isEmpty();
        });
    }

    @Test
    void nothingIsHeldOnceARecordHasFoundItsPartner() {
        String other = topic("other");
        end(input.leftJoin(
                builder.<String, String>stream(other),
                (left, right) -> left,
                JoinWindows.ofTimeDifferenceWithNoGrace(TWENTY)));
        KafkaStreams streams = rig.start(builder.build(), Map.of());
        sendAt(5);
        eventually(() -> assertThat(status(streams).get("holds")).hasSize(1));

        rig.send(new ProducerRecord<>(other, null, 6_000L, "key", "partner"));

        eventually(() -> assertThat(status(streams).get("holds")).isEmpty());
    }

    @Test
    void recordsThatWaitForAnotherInputSaySo() {
        end(input.merge(builder.stream(topic("quiet"))));
        KafkaStreams streams = rig.start(builder.build(), Map.of("max.task.idle.ms", 600_000));
        sendAt(1);
        sendAt(2);

        awaitFirstFinding(streams, "in waits for another input", "2 records", "max.task.idle.ms");
    }

    @Test
    void aStreamThatWaitsForItsTableSaysSo() {
        Semaphore release = new Semaphore(0);
        String rows = topic("rows");
        KTable<String, Long> table = builder.<String, String>stream(rows)
                .peek((key, value) -> release.acquireUninterruptibly())
                .groupBy((key, value) -> value)
                .count();
        end(input.join(table, (value, count) -> value));
        rig.send(new ProducerRecord<>(rows, null, 1_000L, "row", "key"));
        sendAt(2);
        KafkaStreams streams = rig.start(builder.build(), Map.of("num.stream.threads", 2));
        try {
            eventually(() -> assertThat(byNode(streams).get("in")).contains("in waits for its table", "1 record"));
        } finally {
            release.release(10);
        }
    }
}
