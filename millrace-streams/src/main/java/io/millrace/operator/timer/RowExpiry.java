package io.millrace.operator.timer;

import io.millrace.node.Hold;
import io.millrace.node.Job;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.operator.RowVersions;
import io.millrace.operator.TableWriter;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.support.Durations;
import io.millrace.time.DueKey;
import io.millrace.time.EventClock;
import io.millrace.time.Timing;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the rows of a key-value store that have not been written for some time.
 *
 * <p>A row enters a {@link Schedule} when it is created, under the time of that write, so the age may change between runs.
 * Later writes cost nothing if the row's own timestamp tells their time. Otherwise a second store keeps it.
 */
public final class RowExpiry implements Job {
    public static final String TIMES = "-times";
    public static final String SCHEDULE = "-schedule";

    private static final byte VERSION = 1;
    private static final byte LANE = 1;

    /** What expires, and when. A table's deletions go through its writer, which sends them on. */
    public record Rule(String store, long ageMs, boolean byWallClock, boolean ofTable) {}

    private final OperatorContext<?, ?> context;
    private final Rule rule;
    private final KeyValueRows rows;
    private final KeyValueRows times;
    private final boolean rowsTellTime;
    private final @Nullable TableWriter<?, ?> table;
    private final Schedule schedule;
    private final Backfill backfill;
    private final TaskTime time;

    /** A deletion cannot be taken back, so timestamps that are further ahead of the wall clock than this cause none. */
    private final long maxEarlyMs;

    private final LongAdder expired = new LongAdder();

    /** The key that is about to be deleted for its age, which leaves no entry behind. */
    private byte @Nullable [] expiring;

    private RowExpiry(OperatorContext<?, ?> context, Rule rule) {
        this.context = context;
        this.rule = rule;
        this.rows = rowsOf(rule.store);
        this.times = rowsOf(context.nodeName() + TIMES);
        this.rowsTellTime = !rule.byWallClock && rows.spec().format() != DslStoreFormat.PLAIN;
        this.table = rule.ofTable ? TableWriter.of(context, rule.store) : null;
        this.maxEarlyMs = context.isDriven() ? Long.MAX_VALUE : context.futureToleranceMs();
        KeyValueRows schedules = rowsOf(context.nodeName() + SCHEDULE);
        this.schedule = new Schedule(schedules, LANE, entry -> writtenMs(entry.key));
        if (!rows.keepsEveryRow()) {
            schedule.trustNoEntry();
        }
        this.backfill = new Backfill(context, rows, schedules, this::adopt);
        this.time = new TaskTime(context, this::heldFromMs, this::horizonMs);
        rows.onWrite(this::beforeWrite);
        context.addJob(this);
        context.report(() -> Hold.of(
                rule.byWallClock ? Hold.Cause.WALL_CLOCK_EXPIRY : Hold.Cause.EVENT_TIME_EXPIRY,
                Hold.UNCOUNTED,
                nowMs(),
                firstDueMs()));
        context.meters()
                .gauge(context.nodeName(), "expired-rows-total", "Rows that were deleted for their age", expired::sum);
    }

    /** Its node passes each record on. */
    public static <K, V> OperatorFactory<K, V, K, V> node(String name, Rule rule) {
        OperatorFactory<K, V, K, V> factory = OperatorFactory.oneToOne((context, out) -> {
            new RowExpiry(context, rule);
            return out::accept;
        });
        return factory.timed(Timing.onTime(rule.ofTable ? Timing.Kind.EXPIRY : Timing.Kind.OPERATOR, name));
    }

    private KeyValueRows rowsOf(String store) {
        return context.<byte[], byte[], KeyValueRows>rowStore(store).rows();
    }

    private long horizonMs() {
        return Durations.sum(context.currentSystemTimeMs(), maxEarlyMs);
    }

    /** A window below can pull the clock into the future. The next record of the present takes it back. */
    private boolean goesByEventTime() {
        return !rule.byWallClock && time.clock.nowMs() <= horizonMs();
    }

    private long nowMs() {
        return rule.byWallClock ? context.currentSystemTimeMs() : time.clock.nowMs();
    }

    private void beforeWrite(byte[] key, boolean deletes, long timestampMs) {
        if (deletes && Arrays.equals(key, expiring)) {
            expiring = null;
            return;
        }
        Row replaced = rows.get(key);
        if (replaced != null) {
            boolean tellsTime = rowsTellTime && replaced.timestampMs() >= 0;
            schedule.change(key, tellsTime ? replaced.timestampMs() : notedMs(key));
        }
        if (deletes) {
            if (replaced != null) {
                forget(key);
                schedule.abandonOne(nowMs() - rule.ageMs);
            }
            return;
        }
        long writtenMs = rule.byWallClock || timestampMs < 0 ? Math.max(0, nowMs()) : timestampMs;
        if (!rowsTellTime || timestampMs < 0) {
            note(key, writtenMs);
        } else if (replaced != null && replaced.timestampMs() > timestampMs) {
            // An update that is out of order must not make the row older.
            note(key, replaced.timestampMs());
        }
        if (replaced == null) {
            schedule.add(writtenMs, key);
        }
    }

    private void note(byte[] key, long writtenMs) {
        if (writtenMs > notedMs(key)) {
            byte[] value = ByteBuffer.allocate(1 + Long.BYTES)
                    .put(VERSION)
                    .putLong(writtenMs)
                    .array();
            times.put(key, value, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
        }
    }

    private void forget(byte[] key) {
        if (times.get(key) != null) {
            times.put(key, null, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
        }
    }

    private long notedMs(byte[] key) {
        Row noted = times.get(key);
        return noted == null
                ? Schedule.NONE
                : RowVersions.after(VERSION, noted.value(), times.spec().name()).getLong();
    }

    private long writtenMs(byte[] key) {
        Row row = rows.get(key);
        if (row == null) {
            // A store can lose rows without a write, as one without a changelog does when its task moves.
            forget(key);
            return Schedule.NONE;
        }
        return writtenMs(row);
    }

    /** A row whose time nobody knows counts as written now. */
    private long writtenMs(Row row) {
        long writtenMs = Math.max(rowsTellTime ? row.timestampMs() : Schedule.NONE, notedMs(row.key()));
        if (writtenMs < 0) {
            writtenMs = latestMs();
            note(row.key(), writtenMs);
        }
        return writtenMs;
    }

    private long latestMs() {
        return rule.byWallClock ? nowMs() : Math.max(0, time.clock.highestMs());
    }

    private void adopt(Row row) {
        if (!rowsTellTime && backfill.isAdopting()) {
            note(row.key(), latestMs());
        }
        schedule.addAgain(writtenMs(row), row.key());
    }

    private long firstDueMs() {
        return Durations.sum(schedule.firstMs(), rule.ageMs);
    }

    private long heldFromMs() {
        if (rule.byWallClock) {
            return time.heldByWallClockMs(schedule);
        }
        return goesByEventTime() ? firstDueMs() : Long.MAX_VALUE;
    }

    @Override
    public void observe(long timestampMs) {
        time.observe(timestampMs);
    }

    @Override
    public long dueAtMs() {
        if (!backfill.isDone()) {
            return nowMs() == EventClock.UNKNOWN ? Long.MAX_VALUE : 0;
        }
        long dueMs = firstDueMs();
        if (rule.byWallClock) {
            return dueMs;
        }
        return dueMs <= time.clock.nowMs() && dueMs != Long.MAX_VALUE && goesByEventTime() ? 0 : Long.MAX_VALUE;
    }

    @Override
    public void step() {
        if (!backfill.isDone()) {
            backfill.step();
            return;
        }
        DueKey due = schedule.poll();
        if (due == null) {
            return;
        }
        expired.increment();
        if (rowsTellTime) {
            forget(due.key);
        } else {
            times.deleteKnown(due.key, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
        }
        expiring = due.key;
        long timestampMs = rule.byWallClock ? Math.max(0, time.presentMs()) : due.timeMs + rule.ageMs;
        context.input().carry(timestampMs, context.input().headers());
        if (table == null) {
            rows.deleteKnown(due.key, timestampMs, Row.NO_HEADERS);
        } else {
            table.delete(due.key);
        }
    }

    @Override
    public void save() {
        schedule.save();
    }
}
