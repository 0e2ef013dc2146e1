package io.millrace.state.tier;

import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The changelog records of one seal. */
final class SealedChanges implements StateChanges {
    private record Part(TopicPartition changelog, List<Change> changes) {}

    private final List<Part> parts = new ArrayList<>();
    private final List<ProducerRecord<byte[], byte[]>> queuedPuts = new ArrayList<>();
    private final List<ProducerRecord<byte[], byte[]>> queuedDeletes = new ArrayList<>();

    void add(TopicPartition changelog, List<Change> changes) {
        parts.add(new Part(changelog, changes));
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

    @Override
    public void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        forEach(false, changelog);
        queuedPuts.forEach(changelog);
    }

    @Override
    public void forEachDelete(Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        forEach(true, changelog);
        queuedDeletes.forEach(changelog);
    }

    private void forEach(boolean deletes, Consumer<ProducerRecord<byte[], byte[]>> changelog) {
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
