package io.millrace.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.function.Predicate;

/**
 * How far a broker's segment files reached at one moment. The batches between two such moments are counted from their
 * headers afterwards, which costs the broker nothing and treats every engine alike.
 */
record BrokerLog(Map<Path, Long> sizes) {
    // Positions in the header of a record batch, as Kafka's protocol defines it.
    private static final int LENGTH = 8;
    private static final int COUNTED_FROM = 12;
    private static final int ATTRIBUTES = 21;
    private static final int PRODUCER_ID = 43;
    private static final int PRODUCER_EPOCH = 51;
    private static final int HEADER_BYTES = 61;
    private static final int CONTROL_FLAG = 0x20;

    /** {@code batches} are those that clients sent, and so do not include the markers. */
    record Writes(long transactions, long markers, long batches, long bytes) {}

    /** A producer gets a new epoch with the end of each transaction, and all markers of that one bear it. */
    private record Transaction(long producerId, short epoch) {}

    static BrokerLog of(Path logDirectory, Predicate<String> topics) throws IOException {
        var sizes = new HashMap<Path, Long>();
        // A partition's directory ends with its number, unless it awaits deletion.
        try (var partitions = Files.newDirectoryStream(logDirectory, "*-*[0-9]")) {
            for (Path partition : partitions) {
                if (topics.test(partition.getFileName().toString().replaceFirst("-\\d+$", ""))) {
                    try (var segments = Files.newDirectoryStream(partition, "*.log")) {
                        for (Path segment : segments) {
                            sizes.put(segment, Files.size(segment));
                        }
                    }
                }
            }
        }
        return new BrokerLog(sizes);
    }

    Writes since(BrokerLog earlier) throws IOException {
        var transactions = new HashSet<Transaction>();
        long markers = 0;
        long batches = 0;
        long bytes = 0;
        for (Map.Entry<Path, Long> segment : sizes.entrySet()) {
            long from = earlier.sizes.getOrDefault(segment.getKey(), 0L);
            ByteBuffer log;
            try (var file = FileChannel.open(segment.getKey())) {
                log = file.map(FileChannel.MapMode.READ_ONLY, 0, segment.getValue());
            }
            // A size may have been taken in the middle of a batch, so only the file's start is known to be one's.
            int at = 0;
            while (at + HEADER_BYTES <= log.limit()) {
                int size = COUNTED_FROM + log.getInt(at + LENGTH);
                if (at >= from) {
                    bytes += size;
                    if ((log.getShort(at + ATTRIBUTES) & CONTROL_FLAG) == 0) {
                        batches++;
                    } else {
                        markers++;
                        transactions.add(
                                new Transaction(log.getLong(at + PRODUCER_ID), log.getShort(at + PRODUCER_EPOCH)));
                    }
                }
                at += size;
            }
        }
        return new Writes(transactions.size(), markers, batches, bytes);
    }
}
