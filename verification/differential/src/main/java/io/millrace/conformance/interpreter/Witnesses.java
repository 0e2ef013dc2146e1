package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.JoinKind;
import io.millrace.conformance.scenario.Option.WindowKind;
import io.millrace.conformance.scenario.Trace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
import org.jspecify.annotations.Nullable;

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

    /**
     * In a window that reaches only one way, a record that is written or asked for in the millisecond after its retention.
     *
     * @param aheadMs how much later than a stored record its partners may be
     */
    void ofJoinStore(KStream<Object, Object> stored, KStream<Object, Object> asking, int aheadMs) {
        int sizeMs = code.get(Option.SIZE_MS) + code.get(Option.AFTER_MS);
        if (aheadMs != 0 && aheadMs != sizeMs) {
            return;
        }
        int retentionMs = sizeMs + code.get(Option.GRACE_MS);
        Set<String> rows = new HashSet<>();
        // Repartitions reorder the records of a step, so each of its lookups may have met each of its times.
        Map<Integer, Set<Long>> timesByStep = new HashMap<>();
        Map<Integer, List<Record<Object, Object>>> asksByStep = new HashMap<>();
        Runnable judge = () -> {
            int step = code.journal().stages().size();
            Set<Long> timesMs = timesByStep.computeIfAbsent(step, first -> new HashSet<>());
            timesMs.add(nowMs);
            for (Record<Object, Object> ask : asksByStep.getOrDefault(step, List.of())) {
                testify(
                        timesMs.stream()
                                .map(timeMs -> timeMs - retentionMs)
                                .filter(lostMs -> rows.contains(loosely(ask.key()) + "@" + lostMs))
                                .map(lostMs -> ask.timestamp() - lostMs)
                                .anyMatch(distanceMs -> aheadMs - sizeMs <= distanceMs && distanceMs <= aheadMs),
                        "forgot a partner too soon");
            }
        };
        watch(stored.filter((key, value) -> key != null), record -> {
            judge.run();
            observe(record);
            rows.add(loosely(record.key()) + "@" + record.timestamp());
            testify(record.timestamp() == nowMs - retentionMs, "refused a record too soon");
            judge.run();
        });
        watch(asking, record -> {
            asksByStep
                    .computeIfAbsent(code.journal().stages().size(), first -> new ArrayList<>())
                    .add(record);
            judge.run();
        });
    }

    /** An aggregation's old value that is not the value that it last sent. A filter's predicate is shown both. */
    void ofOldValues(KTable<Object, Object> table) {
        if (!List.of(Operator.AGGREGATE, Operator.COGROUP, Operator.REGROUP)
                        .contains(code.node().operator())
                || code.get(Option.WINDOW) == WindowKind.SESSION
                || code.get(Option.EMIT_FINAL)
                || !isAskedForOldValues(code.node())) {
            return;
        }
        List<String> shown = new ArrayList<>();
        Map<String, List<String>> sent = new HashMap<>();
        Map<String, List<String>> sentLoosely = new HashMap<>();
        watch(table.filter((key, value) -> shown.add(loosely(value))).toStream(), update -> {
            List<String> current = update.value() == null ? List.of() : List.of(loosely(update.value()));
            current.forEach(shown::remove);
            String key = Text.of(update.key());
            testify(
                    !shown.equals(sent.getOrDefault(key, List.of()))
                            && !shown.equals(sentLoosely.getOrDefault(loosely(key), List.of())),
                    "sent a false old value");
            sent.put(key, current);
            sentLoosely.put(loosely(key), current);
            shown.clear();
        });
    }

    private boolean isAskedForOldValues(Node table) {
        return code.scenario().nodes().stream()
                .filter(node -> node.inputs().contains(table.id()))
                .anyMatch(node -> switch (node.operator()) {
                    case SUPPRESS, REGROUP, TABLE_JOIN, FOREIGN_KEY_JOIN, TABLE_FILTER, TABLE_FILTER_NOT -> true;
                    case TABLE_MAP_VALUES, TRANSFORM_VALUES -> isAskedForOldValues(node);
                    default -> false;
                });
    }

    /** As a serde that loses case has it. */
    private static String loosely(@Nullable Object any) {
        return Text.of(any).toLowerCase(Locale.ROOT);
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
        if (code.get(Option.WINDOW) == WindowKind.SESSION && isSuppressed()) {
            watchMerges(table);
        }
    }

    private boolean isSuppressed() {
        return code.scenario().nodes().stream()
                .filter(node -> node.get(Option.UNTIL_CLOSED))
                .flatMap(this::aggregationsAbove)
                .anyMatch(code.node()::equals);
    }

    /** One input of a cogroup updates a window that the other has made its store expire, or that has had its final result. */
    void ofCogroup(KTable<Object, Object> table) {
        if (code.node().operator() != Operator.COGROUP || code.get(Option.WINDOW) == WindowKind.NONE) {
            return;
        }
        long keptMs = isSuppressed() || code.get(Option.MATERIALIZED) == Option.Materialization.ABSENT
                ? 0
                : code.get(Option.EXTRA_RETENTION_MS);
        watch(table.toStream(), update -> {
            observe(update);
            testify(endMs(update) + graceMs(code.node()) + keptMs <= nowMs, "updated a window that was gone");
        });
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
