package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.JoinKind;
import io.millrace.conformance.scenario.Option.WindowKind;
import io.millrace.conformance.scenario.Trace;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.SessionStore;

/**
 * Side branches that tell in which step the peer gives a wrong result that Millrace does not copy. Each judges by the
 * definition of the fault and the peer's own records, so nothing that Millrace does can excuse a difference.
 */
final class Witnesses {
    private final UserCode code;
    private long nowMs = -1;

    /** One instance watches one thing. */
    Witnesses(UserCode code) {
        this.code = code;
    }

    /** A null row for a record whose partner may still come within the grace period. */
    void ofJoin(KStream<Object, Object> left, KStream<Object, Object> right) {
        if (code.get(Option.JOIN) == JoinKind.INNER || code.get(Option.DEPRECATED_WINDOWS)) {
            return;
        }
        int beforeMs = code.get(Option.SIZE_MS);
        int afterMs = code.get(Option.AFTER_MS);
        int graceMs = code.get(Option.GRACE_MS);
        JoinWindows windows = JoinWindows.ofTimeDifferenceAndGrace(
                        Duration.ofMillis(beforeMs), Duration.ofMillis(graceMs))
                .after(Duration.ofMillis(afterMs));
        StreamJoined<Object, Object, Object> serdes =
                StreamJoined.with(code.keySerde(), code.valueSerde(), code.valueSerde());
        ValueJoiner<Object, Object, Integer> reachOfUnmatched =
                (one, other) -> one == null ? beforeMs : other == null ? afterMs : -1;
        watch(left, this::observe);
        watch(right, this::observe);
        watch(
                code.get(Option.JOIN) == JoinKind.LEFT
                        ? left.leftJoin(right, reachOfUnmatched, windows, serdes)
                        : left.outerJoin(right, reachOfUnmatched, windows, serdes),
                row -> testify(
                        row.key() != null && row.value() >= 0 && row.timestamp() + row.value() + graceMs >= nowMs,
                        "gave up on a partner within grace"));
    }

    /** Results on closing show no merges, so a twin with running results is watched. */
    void ofFinalSessions(KStream<Object, Object> in) {
        if (code.get(Option.WINDOW) == WindowKind.SESSION && code.get(Option.EMIT_FINAL)) {
            SessionWindows sessions = SessionWindows.ofInactivityGapAndGrace(
                    Duration.ofMillis(code.get(Option.SIZE_MS)), Duration.ofMillis(code.get(Option.GRACE_MS)));
            watchMerges(new Aggregations(code)
                    .group(in, "-witness")
                    .windowedBy(sessions)
                    .count(Materialized.<Object, Long, SessionStore<Bytes, byte[]>>with(null, null)
                            .withRetention(new StoreFactory(code).retention())));
        }
    }

    /** For any table. It is watched if it holds sessions that a suppression makes final. */
    void ofSuppressedSessions(KTable<Object, Object> table) {
        if (code.get(Option.WINDOW) == WindowKind.SESSION
                && code.scenario().nodes().stream()
                        .filter(node -> node.get(Option.UNTIL_CLOSED))
                        .flatMap(this::aggregationsAbove)
                        .anyMatch(code.node()::equals)) {
            watchMerges(table);
        }
    }

    /** A session that is merged away after it has closed. */
    private void watchMerges(KTable<?, ?> sessions) {
        watch(sessions.toStream(), update -> {
            observe(update);
            testify(update.value() == null && endMs(update) + graceMs(code.node()) < nowMs, "merged a closed session");
        });
    }

    /** A window that includes its end falls due in the last millisecond in which it is open. */
    void ofSuppression(KTable<Object, Object> in) {
        if (!code.get(Option.UNTIL_CLOSED)) {
            return;
        }
        List<Node> feeding = aggregationsAbove(code.node()).toList();
        long graceMs = feeding.stream().mapToLong(Witnesses::graceMs).max().orElseThrow();
        if (feeding.stream().anyMatch(node -> includesItsEnd(node) && graceMs(node) == graceMs)) {
            Set<Long> endsMs = new HashSet<>();
            watch(in.toStream(), update -> {
                observe(update);
                endsMs.add(endMs(update));
                testify(endsMs.contains(nowMs - graceMs), "let an open window go");
            });
        }
    }

    private Stream<Node> aggregationsAbove(Node node) {
        return node.get(Option.WINDOW) != WindowKind.NONE
                ? Stream.of(node)
                : node.inputs().stream().map(code.scenario()::node).flatMap(this::aggregationsAbove);
    }

    private static boolean includesItsEnd(Node aggregation) {
        return List.of(WindowKind.SESSION, WindowKind.SLIDING).contains(aggregation.get(Option.WINDOW));
    }

    private static long graceMs(Node aggregation) {
        int gapMs = aggregation.get(Option.WINDOW) == WindowKind.SESSION ? aggregation.get(Option.SIZE_MS) : 0;
        return (long) aggregation.get(Option.GRACE_MS) + gapMs;
    }

    private static long endMs(Record<?, ?> update) {
        return ((Windowed<?>) update.key()).window().end();
    }

    private void observe(Record<?, ?> record) {
        nowMs = Math.max(nowMs, record.timestamp());
    }

    private void testify(boolean struck, String fault) {
        if (struck) {
            code.journal().add(Trace.FAULTS.kind(), Trace.FAULTS.name(), fault);
        }
    }

    private static <K, V> void watch(KStream<K, V> stream, Consumer<Record<K, V>> watcher) {
        ProcessorSupplier<K, V, Void, Void> supplier = () -> new Processor<>() {
            @Override
            public void process(Record<K, V> record) {
                watcher.accept(record);
            }
        };
        stream.process(supplier);
    }
}
