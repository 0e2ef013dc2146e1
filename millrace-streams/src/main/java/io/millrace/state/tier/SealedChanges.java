package io.millrace.state.tier;

import io.millrace.state.StateChanges;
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
    private record Part(TopicPartition changelog, List<Change> changes) {}

    /** The stores from first to last. One that stands apart is a layer of its own. */
    private final List<List<Part>> layers = new ArrayList<>(List.of(new ArrayList<>()));

    private final List<ProducerRecord<byte[], byte[]>> queuedPuts = new ArrayList<>();
    private final List<ProducerRecord<byte[], byte[]>> queuedDeletes = new ArrayList<>();

    void add(TopicPartition changelog, List<Change> changes, boolean apart) {
        if (changes.isEmpty()) {
            return;
        }
        Part part = new Part(changelog, changes);
        if (apart) {
            layers.add(List.of(part));
            layers.add(new ArrayList<>());
        } else {
            layers.get(layers.size() - 1).add(part);
        }
    }

    /** Takes records that were not coalesced. A tombstone may wait only if no later record has its key. */
    void addInOrder(List<ProducerRecord<byte[], byte[]>> records) {
        Set<Bytes> laterKeys = new HashSet<>();
        boolean[] waits = new boolean[records.size()];
        for (int i = records.size() - 1; i >= 0; i--) {
            waits[i] = laterKeys.add(Bytes.wrap(records.get(i).key()))
                    && records.get(i).value() == null;
        }
        for (int i = 0; i < waits.length; i++) {
            (waits[i] ? queuedDeletes : queuedPuts).add(records.get(i));
        }
    }

    StateChanges inStages() {
        Deque<StateChanges.Stage> deletions = new ArrayDeque<>();
        List<StateChanges.Stage> stages = new ArrayList<>();
        for (int i = 0; i < layers.size(); i++) {
            List<Part> layer = layers.get(i);
            List<ProducerRecord<byte[], byte[]>> puts = i == 0 ? queuedPuts : List.of();
            List<ProducerRecord<byte[], byte[]>> deletes = i == layers.size() - 1 ? queuedDeletes : List.of();
            stages.add(changelog -> {
                forEach(layer, false, changelog);
                puts.forEach(changelog);
            });
            deletions.push(changelog -> {
                forEach(layer, true, changelog);
                deletes.forEach(changelog);
            });
        }
        stages.addAll(deletions);
        return new StateChanges(stages);
    }

    private static void forEach(List<Part> parts, boolean deletes, Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        for (Part part : parts) {
            for (int i = 0; i < part.changes.size(); i++) {
                Change change = deletes ? part.changes.get(i) : Prefetch.change(part.changes, i);
                Entry entry = change.entry;
                // A versioned tombstone is a version. After later ones, a restore could reject it as too old.
                if (deletes == (entry.value == null && entry.layout.kind != StoreKind.VERSIONED)) {
                    byte[] key = entry.layout.changelogKey(entry);
                    changelog.accept(record(part.changelog, key, entry.value(), entry.timestampMs, change.logHeaders));
                }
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
