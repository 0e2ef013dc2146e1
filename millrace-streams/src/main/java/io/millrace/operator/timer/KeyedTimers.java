package io.millrace.operator.timer;

import io.millrace.node.Hold;
import io.millrace.node.Job;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.node.Receiver;
import io.millrace.operator.RowVersions;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.StoreCodec;
import io.millrace.time.DueKey;
import io.millrace.time.EventClock;
import io.millrace.time.Timing;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * The timers of one processor in one task. Its node stands above the processor, passes each record on, and sends a {@link
 * Firing} for each timer that is due.
 *
 * <p>One store has each timer's clock and time under its key and name, and another a {@link Schedule} for each clock.
 */
public final class KeyedTimers<K> implements Job {
    public static final String TIMERS = "-timers";
    public static final String SCHEDULE = "-schedule";

    private static final byte VERSION = 1;
    private static final byte EVENT_TIME = 1;
    private static final byte WALL_CLOCK = 2;
    private static final int MAX_NAME_BYTES = 255;

    /** The value of the record that calls a processor back. */
    public record Firing(String name, long timeMs, boolean byWallClock) {}

    /** @param enteredMs its schedule has an entry from this time on, so any earlier one is left from a timer before it */
    private record Setting(byte lane, long timeMs, long enteredMs) {}

    private final OperatorContext<K, Object> context;
    private final Receiver<K, Object> out;
    private final KeyValueRows timers;
    private final StoreCodec<K, ?> codec;
    private final Schedule byEventTime;
    private final Schedule byWallClock;
    private final Backfill backfill;
    private final TaskTime time;
    private final LongAdder fired = new LongAdder();

    private KeyedTimers(OperatorContext<K, Object> context, Receiver<K, Object> out, String processor) {
        this.context = context;
        this.out = out;
        RowBacked<K, Object, KeyValueRows> store = context.rowStore(processor + TIMERS);
        this.timers = store.rows();
        this.codec = store.codec();
        KeyValueRows schedules = context.<byte[], byte[], KeyValueRows>rowStore(processor + SCHEDULE)
                .rows();
        this.byEventTime = new Schedule(schedules, EVENT_TIME, entry -> timeOf(entry, EVENT_TIME));
        this.byWallClock = new Schedule(schedules, WALL_CLOCK, entry -> timeOf(entry, WALL_CLOCK));
        this.backfill = new Backfill(context, timers, schedules, row -> {
            Setting setting = settingIn(row);
            scheduleOf(setting.lane).addAgain(setting.timeMs, row.key());
        });
        this.time = new TaskTime(context, this::heldFromMs, () -> Long.MAX_VALUE);
        context.addJob(this);
        context.report(
                () -> Hold.of(Hold.Cause.EVENT_TIME_TIMERS, Hold.UNCOUNTED, time.clock.nowMs(), byEventTime.firstMs()));
        context.report(() -> Hold.of(
                Hold.Cause.WALL_CLOCK_TIMERS, Hold.UNCOUNTED, context.currentSystemTimeMs(), byWallClock.firstMs()));
        context.meters().gauge(context.nodeName(), "timers-fired-total", "Timers that have fired", fired::sum);
    }

    /** For the node {@code processor + TIMERS}. */
    public static <K> OperatorFactory<K, Object, K, Object> above(String processor) {
        OperatorFactory<K, Object, K, Object> factory = (context, out) -> {
            context.shared(processor + TIMERS, KeyedTimers.class, () -> new KeyedTimers<>(context, out, processor));
            return out::accept;
        };
        return factory.timed(Timing.onTime(Timing.Kind.OPERATOR, processor + TIMERS));
    }

    /** Those of the processor that has this context. */
    @SuppressWarnings("unchecked") // The node above has the same keys.
    public static <K> KeyedTimers<K> of(OperatorContext<?, ?> processor) {
        return processor.shared(processor.nodeName() + TIMERS, KeyedTimers.class, () -> {
            throw new IllegalStateException("Processor " + processor.nodeName() + " has no timers.");
        });
    }

    public void set(K key, String name, long wantedMs, boolean wallClock) {
        byte[] id = idOf(key, name);
        byte lane = wallClock ? WALL_CLOCK : EVENT_TIME;
        // The largest value is an empty schedule's.
        long timeMs = Math.min(Math.max(0, wantedMs), Long.MAX_VALUE - 1);
        Setting old = settingOf(id);
        if (old == null || old.lane != lane || old.timeMs > timeMs) {
            replace(id, old, rowOf(new Setting(lane, timeMs, timeMs)));
            scheduleOf(lane).add(timeMs, id);
            abandon(old);
        } else if (old.timeMs < timeMs) {
            replace(id, old, rowOf(new Setting(lane, timeMs, old.enteredMs)));
        }
    }

    /** Returns whether there was such a timer. */
    public boolean cancel(K key, String name) {
        byte[] id = idOf(key, name);
        Setting old = settingOf(id);
        if (old != null) {
            replace(id, old, null);
            abandon(old);
        }
        return old != null;
    }

    public OptionalLong timeOf(K key, String name) {
        Setting setting = settingOf(idOf(key, name));
        return setting == null ? OptionalLong.empty() : OptionalLong.of(setting.timeMs);
    }

    private void abandon(@Nullable Setting old) {
        if (old != null) {
            scheduleOf(old.lane)
                    .abandonOne(old.lane == WALL_CLOCK ? context.currentSystemTimeMs() : time.clock.nowMs());
        }
    }

    /** The key, the name and the name's length. Serdes get no headers of a record, since the timer outlives that. */
    private byte[] idOf(K key, String name) {
        context.requireOwnerThread();
        byte[] keyBytes = codec.keyBytes(
                Objects.requireNonNull(key, "The key of a timer must not be null."), new RecordHeaders());
        byte[] nameBytes = name.getBytes(StandardCharsets.UTF_8);
        if (nameBytes.length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException("The name of a timer may have at most 255 bytes. Keep data in a store.");
        }
        return ByteBuffer.allocate(keyBytes.length + nameBytes.length + 1)
                .put(keyBytes)
                .put(nameBytes)
                .put((byte) nameBytes.length)
                .array();
    }

    private @Nullable Setting settingOf(byte[] id) {
        Row row = timers.get(id);
        return row == null ? null : settingIn(row);
    }

    private Setting settingIn(Row row) {
        ByteBuffer value = RowVersions.after(VERSION, row.value(), timers.spec().name());
        byte lane = value.get();
        long timeMs = value.getLong();
        return new Setting(lane, timeMs, value.hasRemaining() ? value.getLong() : timeMs);
    }

    private static byte[] rowOf(Setting setting) {
        boolean moved = setting.enteredMs != setting.timeMs;
        ByteBuffer value = ByteBuffer.allocate(2 + (moved ? 2 : 1) * Long.BYTES)
                .put(VERSION)
                .put(setting.lane)
                .putLong(setting.timeMs);
        return (moved ? value.putLong(setting.enteredMs) : value).array();
    }

    private long timeOf(DueKey entry, byte lane) {
        Setting setting = settingOf(entry.key);
        return setting == null || setting.lane != lane || entry.timeMs < setting.enteredMs
                ? Schedule.NONE
                : setting.timeMs;
    }

    private Schedule scheduleOf(byte lane) {
        return lane == WALL_CLOCK ? byWallClock : byEventTime;
    }

    private void replace(byte[] id, @Nullable Setting old, byte @Nullable [] value) {
        if (old != null) {
            scheduleOf(old.lane).change(id, old.timeMs);
        }
        timers.put(id, value, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }

    private long heldFromMs() {
        if (!backfill.isDone()) {
            return 0;
        }
        return Math.min(byEventTime.firstMs(), time.heldByWallClockMs(byWallClock));
    }

    @Override
    public void observe(long timestampMs) {
        time.observe(timestampMs);
    }

    @Override
    public long dueAtMs() {
        return !backfill.isDone() || isEventTimeDue() ? 0 : byWallClock.firstMs();
    }

    private boolean isEventTimeDue() {
        return byEventTime.firstMs() <= time.clock.nowMs();
    }

    @Override
    public void step() {
        if (!backfill.isDone()) {
            backfill.step();
            return;
        }
        boolean wallClock = !isEventTimeDue();
        DueKey due = (wallClock ? byWallClock : byEventTime).poll();
        if (due != null) {
            byte[] id = due.key;
            timers.deleteKnown(id, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
            fired.increment();
            int nameBytes = Byte.toUnsignedInt(id[id.length - 1]);
            int nameAt = id.length - 1 - nameBytes;
            long timestampMs = wallClock && time.presentMs() != EventClock.UNKNOWN ? time.presentMs() : due.timeMs;
            out.accept(
                    codec.key(Arrays.copyOf(id, nameAt), new RecordHeaders()),
                    new Firing(new String(id, nameAt, nameBytes, StandardCharsets.UTF_8), due.timeMs, wallClock),
                    timestampMs,
                    context.input().headers());
        }
    }

    @Override
    public void save() {
        byEventTime.save();
        byWallClock.save();
    }
}
