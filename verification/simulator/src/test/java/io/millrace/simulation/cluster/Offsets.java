package io.millrace.simulation.cluster;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The committed offsets of one group. */
public final class Offsets {
    private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
    private final Set<TopicPartition> expired = new HashSet<>();
    private final Map<Transaction, Map<TopicPartition, OffsetAndMetadata>> unmarked = new LinkedHashMap<>();

    Offsets() {}

    /** How far the partition is committed for good, even if a marker has yet to say so. */
    public long decided(TopicPartition partition) {
        OffsetAndMetadata offset = committed.get(partition);
        return offset == null ? 0 : offset.offset();
    }

    boolean isStable(TopicPartition partition) {
        return unmarked.values().stream().noneMatch(offsets -> offsets.containsKey(partition));
    }

    Optional<OffsetAndMetadata> of(TopicPartition partition) {
        return Optional.ofNullable(committed.get(partition)).filter(offset -> !expired.contains(partition));
    }

    void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        committed.putAll(offsets);
        expired.removeAll(offsets.keySet());
    }

    /** Hides all offsets from the application. */
    public void expire() {
        expired.addAll(committed.keySet());
    }

    /** Commits the same offsets again without their metadata, as an operator's tool does. */
    public void commitAgain() {
        committed.replaceAll((partition, offset) -> new OffsetAndMetadata(offset.offset()));
    }

    /** Resets an offset to the start, as an operator's tool does. */
    public void rewind(TopicPartition partition) {
        commit(Map.of(partition, new OffsetAndMetadata(0)));
    }

    void add(Transaction transaction, Map<TopicPartition, OffsetAndMetadata> offsets) {
        transaction.groups.add(this);
        unmarked.computeIfAbsent(transaction, first -> new HashMap<>()).putAll(offsets);
    }

    void decide(Transaction transaction) {
        if (transaction.isCommitted()) {
            commit(unmarked.get(transaction));
        }
    }

    void mark(Transaction transaction) {
        unmarked.remove(transaction);
    }
}
