package io.millrace.operator.timer;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The rows of one {@link Schedule}. The ids of the first are kept on the heap, so that few lookups need a scan. */
final class Chunks {
    private static final int SCANNED_IDS = 32;

    /** Of 64 bytes each. */
    private static final int MAX_IDS = 256;

    private final KeyValueRows rows;
    private final byte lane;
    private final long run = ThreadLocalRandom.current().nextLong();

    /** Every chunk before {@link #knownBefore} that is not open. */
    private final NavigableSet<Chunk.Id> first = new TreeSet<>();

    private final Set<Chunk.Id> open = new HashSet<>();
    private Chunk.Id knownBefore = Chunk.Id.FIRST;
    private int number;

    /** @param lane the first byte of its rows' keys, so that schedules can share a store */
    Chunks(KeyValueRows rows, byte lane) {
        this.rows = rows;
        this.lane = lane;
    }

    /** The earliest time in a chunk that is not open, or the largest value. */
    long firstMs() {
        if (first.isEmpty() && !knownBefore.equals(Chunk.Id.LAST)) {
            List<Chunk.Id> found = idsFrom(knownBefore, SCANNED_IDS + 1);
            knownBefore = found.size() > SCANNED_IDS ? found.remove(SCANNED_IDS) : Chunk.Id.LAST;
            first.addAll(found);
        }
        return first.isEmpty() ? Long.MAX_VALUE : first.first().firstMs();
    }

    /** Of chunks that are not open. */
    List<Chunk.Id> idsFrom(Chunk.Id from, int maxCount) {
        List<Chunk.Id> ids = new ArrayList<>();
        rows.range(from.rowKey(lane), Chunk.Id.LAST.rowKey(lane), true).visitWhile(row -> {
            Chunk.Id id = Chunk.Id.of(row.key());
            if (!open.contains(id)) {
                ids.add(id);
            }
            return ids.size() < maxCount;
        });
        return ids;
    }

    /** Follows {@link #firstMs}. */
    Chunk openFirst() {
        return open(first.first());
    }

    /** The row stays until it is deleted, so after a crash its entries all come again. */
    Chunk open(Chunk.Id id) {
        first.remove(id);
        open.add(id);
        return new Chunk(
                id,
                Objects.requireNonNull(rows.get(id.rowKey(lane))).value(),
                rows.spec().name());
    }

    boolean isFromEarlierRun(Chunk chunk) {
        return chunk.run != run;
    }

    void delete(Chunk chunk) {
        open.remove(chunk.id);
        rows.put(chunk.id.rowKey(lane), null, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }

    void write(List<Chunk.Entry> sorted) {
        Chunk.Id id;
        do {
            number = (number + 1) % Integer.MAX_VALUE;
            id = new Chunk.Id(sorted.get(0).timeMs(), number);
        } while (rows.get(id.rowKey(lane)) != null);
        rows.put(id.rowKey(lane), Chunk.rowOf(run, sorted), ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
        if (id.compareTo(knownBefore) < 0) {
            first.add(id);
            if (first.size() > MAX_IDS) {
                knownBefore = Objects.requireNonNull(first.pollLast());
            }
        }
    }
}
