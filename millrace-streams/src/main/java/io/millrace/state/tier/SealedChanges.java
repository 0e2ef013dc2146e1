package io.millrace.state.tier;

import io.millrace.state.LogTurn;
import io.millrace.state.StateChanges;
import io.millrace.state.StateChanges.Stage;
import io.millrace.state.StoreKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Arranges the changelog records of one seal in stages. */
final class SealedChanges {
    private final List<Stage> firstPuts = new ArrayList<>();
    private final List<Stage> usualPuts = new ArrayList<>();
    private final Deque<Stage> lastPuts = new ArrayDeque<>();
    private final Deque<Stage> deletions = new ArrayDeque<>();

    /** Stores must be added in the order in which they were opened. */
    void add(LogTurn turn, TopicPartition changelog, List<Change> changes) {
        if (!changes.isEmpty()) {
            add(turn, to -> forEach(changelog, changes, false, to), to -> forEach(changelog, changes, true, to));
        }
    }

    private void add(LogTurn turn, Stage puts, Stage deletes) {
        switch (turn) {
            case FIRST -> firstPuts.add(puts);
            case USUAL -> usualPuts.add(puts);
            case LAST -> lastPuts.push(puts);
        }
        deletions.push(deletes);
    }

    /** Takes records that were not coalesced. A tombstone may wait only if no later record has its key. */
    void addInOrder(LogTurn turn, List<ProducerRecord<byte[], byte[]>> records) {
        Set<Bytes> laterKeys = new HashSet<>();
        boolean[] waits = new boolean[records.size()];
        for (int i = records.size() - 1; i >= 0; i--) {
            waits[i] = laterKeys.add(Bytes.wrap(records.get(i).key()))
                    && records.get(i).value() == null;
        }
        List<ProducerRecord<byte[], byte[]>> early = new ArrayList<>();
        List<ProducerRecord<byte[], byte[]>> late = new ArrayList<>();
        for (int i = 0; i < waits.length; i++) {
            (waits[i] ? late : early).add(records.get(i));
        }
        add(turn, early::forEach, late::forEach);
    }

    StateChanges inStages() {
        List<Stage> stages = new ArrayList<>(List.of(together(firstPuts), together(usualPuts)));
        stages.addAll(lastPuts);
        stages.addAll(deletions);
        return new StateChanges(stages);
    }

    private static Stage together(List<Stage> parts) {
        return to -> parts.forEach(part -> part.forEach(to));
    }

    private static void forEach(
            TopicPartition changelog,
            List<Change> changes,
            boolean deletes,
            Consumer<ProducerRecord<byte[], byte[]>> to) {
        for (int i = 0; i < changes.size(); i++) {
            Change change = deletes ? changes.get(i) : Prefetch.change(changes, i);
            Entry entry = change.entry;
            // A versioned tombstone is a version. After later ones, a restore could reject it as too old.
            if (deletes == (entry.value == null && entry.layout.kind != StoreKind.VERSIONED)) {
                byte[] key = entry.layout.changelogKey(entry);
                to.accept(record(changelog, key, entry.value(), entry.timestampMs, change.logHeaders));
            }
        }
    }

    static ProducerRecord<byte[], byte[]> record(
            TopicPartition changelog, byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        return new ProducerRecord<>(
                changelog.topic(),
                changelog.partition(),
                timestampMs < 0 ? null : timestampMs,
                key,
                value,
                headers.length == 0 ? null : Arrays.asList(headers));
    }
}
