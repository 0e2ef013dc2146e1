package io.millrace.state.memory;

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
    /** A store's turn, and the node that chose it. Which of one node's stores should go first, only that node knows. */
    record Place(LogTurn turn, String node) {
        static final Place USUAL = new Place(LogTurn.USUAL, "");
    }

    private final List<Stage> firstPuts = new ArrayList<>();
    private final List<Stage> usualPuts = new ArrayList<>();
    private final List<List<Stage>> lastPuts = new ArrayList<>();
    private final Deque<Stage> deletions = new ArrayDeque<>();
    private @Nullable String lastNode;

    /** Stores must be added in the order in which they were opened. */
    void add(Place place, TopicPartition changelog, List<PendingWrite> changes) {
        if (!changes.isEmpty()) {
            putsAt(place).add(to -> forEach(changelog, changes, false, to));
        }
        if (changes.stream().anyMatch(SealedChanges::isDeletion)) {
            deletions.push(to -> forEach(changelog, changes, true, to));
        }
    }

    private List<Stage> putsAt(Place place) {
        return switch (place.turn) {
            case FIRST -> firstPuts;
            case USUAL -> usualPuts;
            case LAST -> {
                // A node may also use a store from further up, with another node's between them.
                if (!place.node.equals(lastNode)) {
                    lastNode = place.node;
                    lastPuts.add(new ArrayList<>());
                }
                yield lastPuts.get(lastPuts.size() - 1);
            }
        };
    }

    // A versioned tombstone is a version. After later ones, a restore could reject it as too old.
    private static boolean isDeletion(PendingWrite change) {
        return change.entry.value == null && change.entry.layout.kind != StoreKind.VERSIONED;
    }

    /** Takes records that were not coalesced. A tombstone may wait only if no later record has its key. */
    void addInOrder(Place place, List<ProducerRecord<byte[], byte[]>> records) {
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
        putsAt(place).add(early::forEach);
        if (!late.isEmpty()) {
            deletions.push(late::forEach);
        }
    }

    /** There is always a stage, though it may be empty. */
    StateChanges inStages() {
        Deque<Stage> stages = new ArrayDeque<>(deletions);
        lastPuts.forEach(puts -> stages.push(together(puts)));
        stages.push(together(usualPuts));
        if (!firstPuts.isEmpty()) {
            stages.push(together(firstPuts));
        }
        return new StateChanges(List.copyOf(stages));
    }

    private static Stage together(List<Stage> parts) {
        return to -> parts.forEach(part -> part.forEach(to));
    }

    private static void forEach(
            TopicPartition changelog,
            List<PendingWrite> changes,
            boolean deletes,
            Consumer<ProducerRecord<byte[], byte[]>> to) {
        for (int i = 0; i < changes.size(); i++) {
            PendingWrite change = deletes ? changes.get(i) : Prefetch.change(changes, i);
            if (deletes == isDeletion(change)) {
                Entry entry = change.entry;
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
