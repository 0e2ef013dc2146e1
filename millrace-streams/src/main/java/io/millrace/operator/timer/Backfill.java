package io.millrace.operator.timer;

import io.millrace.node.OperatorContext;
import io.millrace.operator.RowVersions;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Puts the rows that a store has already into a {@link Schedule}: once, and again after writes that the schedule may have
 * missed. It keeps its place in one row beside the schedule's, so a restart goes on from there.
 */
final class Backfill {
    private static final byte[] PLACE = {0};
    private static final byte VERSION = 1;
    private static final int ROWS_PER_STEP = 512;

    /** What is left to do. */
    private enum Stage {
        /** The rows were written with their operator, but the schedule may lack some. */
        MENDING(0),
        DONE(1),
        /** The rows may have been written without their operator, as by the version before it in a rolling deploy. */
        ADOPTING(2);

        private final byte code;

        Stage(int code) {
            this.code = (byte) code;
        }

        private static Stage of(byte code) {
            return Stream.of(values())
                    .filter(stage -> stage.code == code)
                    .findFirst()
                    .orElseThrow();
        }

        /** What the start of this node calls for. */
        private static Stage neededBy(OperatorContext<?, ?> context) {
            if (!context.hasResumed(context.nodeName())) {
                return ADOPTING;
            }
            return context.mayHaveUnknownWrites() ? MENDING : DONE;
        }
    }

    private final KeyValueRows rows;
    private final KeyValueRows schedules;
    private final Consumer<Row> schedule;

    private Stage stage;

    /** The first key that it has yet to visit. */
    private byte[] next = {};

    Backfill(OperatorContext<?, ?> context, KeyValueRows rows, KeyValueRows schedules, Consumer<Row> schedule) {
        this.rows = rows;
        this.schedules = schedules;
        this.schedule = schedule;
        Stage needed = Stage.neededBy(context);
        Row place = schedules.get(PLACE);
        ByteBuffer value = place == null
                ? null
                : RowVersions.after(VERSION, place.value(), schedules.spec().name());
        this.stage = value == null ? Stage.ADOPTING : Stage.of(value.get());
        if (value != null && needed == Stage.DONE) {
            next = new byte[value.remaining()];
            value.get(next);
            return;
        }
        try (RowIterator scan = rows.range(null, null, true)) {
            stage = !scan.hasNext() ? Stage.DONE : stage == Stage.ADOPTING ? stage : needed;
        }
        savePlace();
    }

    boolean isDone() {
        return stage == Stage.DONE;
    }

    boolean isAdopting() {
        return stage == Stage.ADOPTING;
    }

    void step() {
        try (RowIterator scan = rows.range(next.length == 0 ? null : next, null, true)) {
            for (int i = 0; i < ROWS_PER_STEP && scan.hasNext(); i++) {
                schedule.accept(scan.next());
            }
            stage = scan.hasNext() ? stage : Stage.DONE;
            next = scan.hasNext() ? scan.peek().key() : new byte[0];
        }
        savePlace();
    }

    private void savePlace() {
        byte[] value = ByteBuffer.allocate(2 + next.length)
                .put(VERSION)
                .put(stage.code)
                .put(next)
                .array();
        schedules.put(PLACE, value, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }
}
