package io.millrace.task;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Where some keys of a group of joined topics were seen. It keeps the keys with the lowest hashes, so that all topics
 * and all threads settle on the same ones without knowing of each other.
 */
final class KeySample {
    private static final int MAX_KEYS = 1024;
    /** Keeps the cost low on a backlog, where fetches are large. */
    private static final int MAX_RECORDS_PER_FETCH = 256;
    /** If there are few keys, every record has a wanted one. This many of a fetch may take the lock. */
    private static final int MAX_NOTES_PER_FETCH = 64;

    private static final long FNV_OFFSET = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;
    private static final long SCRAMBLER = 0x9e3779b97f4a7c15L;

    /** Two topics, in the order of their names. */
    record Pair(String topic, String otherTopic) {}

    private final NavigableMap<Long, SortedMap<String, Integer>> partitionsByHash = new TreeMap<>();
    /** Topics that hold one key in several partitions. A broadcast does, and then meets every partner. */
    private final Set<String> scattered = new HashSet<>();

    private volatile long highestWanted = Long.MAX_VALUE;

    void offer(List<ConsumerRecord<byte[], byte[]>> fetched) {
        int end = Math.min(fetched.size(), MAX_RECORDS_PER_FETCH);
        for (int i = 0, notes = 0; i < end && notes < MAX_NOTES_PER_FETCH; i++) {
            ConsumerRecord<byte[], byte[]> record = fetched.get(i);
            if (record.key() != null) {
                long hash = hash(record.key());
                if (hash <= highestWanted) {
                    note(hash, record.topic(), record.partition());
                    notes++;
                }
            }
        }
    }

    private synchronized void note(long hash, String topic, int partition) {
        Integer earlier =
                partitionsByHash.computeIfAbsent(hash, key -> new TreeMap<>()).putIfAbsent(topic, partition);
        if (earlier != null && earlier != partition) {
            scattered.add(topic);
        }
        if (partitionsByHash.size() > MAX_KEYS) {
            partitionsByHash.pollLastEntry();
            highestWanted = partitionsByHash.lastKey();
        }
    }

    /** How many sampled keys each pair of topics has in different partitions, for the pairs that have any. */
    synchronized Map<Pair, Integer> keysApart() {
        Map<Pair, Integer> apart = new HashMap<>();
        for (SortedMap<String, Integer> places : partitionsByHash.values()) {
            places.forEach((topic, partition) -> places.tailMap(topic).forEach((other, otherPartition) -> {
                if (!partition.equals(otherPartition) && !scattered.contains(topic) && !scattered.contains(other)) {
                    apart.merge(new Pair(topic, other), 1, Integer::sum);
                }
            }));
        }
        return apart;
    }

    // 64 bits, because two keys with one hash would be a false alarm.
    private static long hash(byte[] key) {
        long hash = FNV_OFFSET;
        for (byte part : key) {
            hash = (hash ^ part) * FNV_PRIME;
        }
        return (hash ^ (hash >>> Integer.SIZE)) * SCRAMBLER;
    }
}
