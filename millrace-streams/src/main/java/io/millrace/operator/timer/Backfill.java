package io.millrace.operator.timer;

import io.millrace.operator.RowVersions;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Puts the rows that a store has already into a {@link Schedule}: once, and again after writes that the schedule may have
 * missed. It keeps its place in one row beside the schedule's, so a restart goes on from there.
 */
final class Backfill {
    private static final byte[] PLACE = {0};
    private static final byte VERSION = 1;
    private static final byte DONE = 1;
    private static final byte UNDER_WAY = 0;
    private static final int ROWS_PER_STEP = 512;

    private final KeyValueRows rows;
    private final KeyValueRows schedules;
    private final Consumer<Row> schedule;

    /** The first key that it has yet to visit, or null once it is done. */
    private byte @Nullable [] next = {};

    Backfill(KeyValueRows rows, KeyValueRows schedules, boolean again, Consumer<Row> schedule) {
        this.rows = rows;
        this.schedules = schedules;
        this.schedule = schedule;
        Row place = schedules.get(PLACE);
        if (place == null || again) {
            try (RowIterator scan = rows.range(null, null, true)) {
                next = scan.hasNext() ? next : null;
            }
            savePlace();
        } else {
            ByteBuffer value =
                    RowVersions.after(VERSION, place.value(), schedules.spec().name());
            boolean done = value.get() == DONE;
            byte[] key = new byte[value.remaining()];
            value.get(key);
            next = done ? null : key;
        }
    }

    boolean isDone() {
        return next == null;
    }

    void step() {
        try (RowIterator scan = rows.range(Objects.requireNonNull(next).length == 0 ? null : next, null, true)) {
            for (int i = 0; i < ROWS_PER_STEP && scan.hasNext(); i++) {
                schedule.accept(scan.next());
            }
            next = scan.hasNext() ? scan.peek().key() : null;
        }
        savePlace();
    }

    private void savePlace() {
        byte[] value = next == null
                ? new byte[] {VERSION, DONE}
                : ByteBuffer.allocate(2 + next.length)
                        .put(VERSION)
                        .put(UNDER_WAY)
                        .put(next)
                        .array();
        schedules.put(PLACE, value, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }
}
