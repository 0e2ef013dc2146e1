package io.millrace.state.tier;

import io.millrace.state.LogTurn;
import io.millrace.state.StateChanges;
import io.millrace.state.StateChanges.Stage;
import io.millrace.state.StoreKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Arranges the changelog records of one seal in stages. */
final class SealedChanges {
    private final Map<LogTurn, List<Stage>> puts = new EnumMap<>(LogTurn.class);

    /** From the last store to the first. One whose deletions go apart is a layer of its own. */
    private final Deque<List<Stage>> deletions = new ArrayDeque<>(List.of(new ArrayList<>()));

    /** Takes the stores in the order in which they were opened. */
    void add(TopicPartition changelog, List<Change> changes, Sealer sealer) {
        if (changes.isEmpty()) {
            return;
        }
        addPuts(sealer.turn, to -> forEach(changelog, changes, false, to));
        Stage own = to -> forEach(changelog, changes, true, to);
        if (sealer.deletesApart) {
            deletions.push(List.of(own));
            deletions.push(new ArrayList<>());
        } else {
            deletions.getFirst().add(own);
        }
    }

    private void addPuts(LogTurn turn, Stage part) {
        puts.computeIfAbsent(turn, first -> new ArrayList<>()).add(part);
    }

    /** Takes records that were not coalesced. A tombstone may wait only if no later record has its key. */
    void addInOrder(List<ProducerRecord<byte[], byte[]>> records) {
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
        addPuts(LogTurn.LAST, early::forEach);
        deletions.getFirst().add(late::forEach);
    }

    StateChanges inStages() {
        return new StateChanges(Stream.concat(puts.values().stream(), deletions.stream())
                .<Stage>map(parts -> to -> parts.forEach(part -> part.forEach(to)))
                .toList());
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
