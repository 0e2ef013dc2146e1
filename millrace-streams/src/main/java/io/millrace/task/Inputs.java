package io.millrace.task;

import io.millrace.metrics.Tally;
import io.millrace.node.Hold;
import io.millrace.time.EventClock;
import io.millrace.time.TableGate;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** Merges a task's input partitions by timestamp, and waits for an empty one as {@code max.task.idle.ms} says. */
final class Inputs {
    private final Map<TopicPartition, InputQueue<?, ?>> queues = new LinkedHashMap<>();
    private final List<InputQueue<?, ?>> all = new CopyOnWriteArrayList<>();
    private final PriorityQueue<InputQueue<?, ?>> byHeadTime =
            new PriorityQueue<>(Comparator.comparingLong(InputQueue::headTurnMs));
    /** Queues with records but no head. Heads are read between records, so that a bad one finds no work half done. */
    private final Deque<InputQueue<?, ?>> unread = new ArrayDeque<>();

    /** Null unless a stream here must wait for its table. */
    @Nullable
    TableGate<InputQueue<?, ?>> gate;

    /** What ended the last batch although records were queued. */
    Hold.@Nullable Cause waitsFor;

    private final long maxIdleMs;
    private final Tally enforced;
    /** Stays set if reading the head of the first unread queue fails. */
    private boolean reading;

    Inputs(long maxIdleMs, Tally enforced) {
        this.enforced = enforced;
        this.maxIdleMs = maxIdleMs;
    }

    void register(InputQueue<?, ?> queue) {
        queues.put(queue.partition, queue);
        all.add(queue);
    }

    Map<TopicPartition, InputQueue<?, ?>> queues() {
        return queues;
    }

    /** For any thread. */
    List<InputQueue<?, ?>> all() {
        return all;
    }

    InputQueue<?, ?> queue(TopicPartition partition) {
        return Objects.requireNonNull(queues.get(partition), () -> partition + " is not an input of this task");
    }

    /** Returns whether the partition's position moved. */
    boolean add(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next) {
        InputQueue<?, ?> queue = queue(partition);
        if (!records.isEmpty()) {
            queue.idleSinceMs = InputQueue.NOT_IDLE;
            if (queue.size() == 0) {
                unread.add(queue);
            }
        }
        return queue.add(records, next);
    }

    long buffered() {
        long total = 0;
        for (InputQueue<?, ?> queue : queues.values()) {
            total += queue.size();
        }
        return total;
    }

    long plausibleTimeMs() {
        long timeMs = EventClock.UNKNOWN;
        for (InputQueue<?, ?> queue : queues.values()) {
            timeMs = Math.max(timeMs, queue.clock().nowMs());
        }
        return timeMs;
    }

    boolean hasRecords() {
        return !byHeadTime.isEmpty() || !unread.isEmpty();
    }

    /** Whether reading the next head may skip records, and so move an offset without processing anything. */
    boolean hasUnread() {
        return !unread.isEmpty();
    }

    /** The queue whose head is to be processed now, or null if there is none or an earlier record may be on its way. */
    @Nullable
    InputQueue<?, ?> next(long nowMs) {
        if (queues.size() == 1 && !unread.isEmpty()) {
            return nextOfSole(unread.getFirst());
        }
        while (!unread.isEmpty()) {
            if (readHead(unread.getFirst())) {
                byHeadTime.add(unread.getFirst());
            }
            unread.removeFirst();
        }
        if (byHeadTime.isEmpty() || (byHeadTime.size() < queues.size() && mustWait(nowMs))) {
            waitsFor = byHeadTime.isEmpty() ? null : Hold.Cause.OTHER_INPUT;
            return null;
        }
        if (enforced.isOn() && byHeadTime.size() < queues.size()) {
            enforced.add(1);
        }
        InputQueue<?, ?> next = byHeadTime.element();
        next = gate == null ? next : gate.next(next, next.headTurnMs(), nowMs);
        if (next == null) {
            waitsFor = Hold.Cause.TABLE;
            return null;
        }
        byHeadTime.remove(next);
        if (next.size() > 1) {
            unread.add(next);
        }
        return next;
    }

    /** Undoes {@link #next}. */
    void putBack(InputQueue<?, ?> queue) {
        if (!unread.contains(queue)) {
            unread.add(queue);
        }
    }

    void dropUnreadable() {
        if (reading) {
            unread.getFirst().dropUnread();
            if (unread.getFirst().size() == 0) {
                unread.removeFirst();
            }
            reading = false;
        }
    }

    private boolean readHead(InputQueue<?, ?> queue) {
        reading = true;
        boolean hasHead = queue.readHead();
        reading = false;
        return hasHead;
    }

    // Most tasks have one input, and nothing to merge.
    private @Nullable InputQueue<?, ?> nextOfSole(InputQueue<?, ?> queue) {
        boolean hasHead = readHead(queue);
        if (queue.size() <= 1) {
            unread.clear();
        }
        return hasHead ? queue : null;
    }

    private boolean mustWait(long nowMs) {
        if (maxIdleMs == StreamsConfig.MAX_TASK_IDLE_MS_DISABLED) {
            return false;
        }
        boolean wait = false;
        for (InputQueue<?, ?> queue : queues.values()) {
            if (queue.hasHead()) {
                continue;
            }
            if (queue.lag != 0) {
                queue.idleSinceMs = InputQueue.NOT_IDLE;
                wait = true;
            } else {
                if (queue.idleSinceMs == InputQueue.NOT_IDLE) {
                    queue.idleSinceMs = nowMs;
                }
                wait |= nowMs - queue.idleSinceMs < maxIdleMs;
            }
        }
        return wait;
    }
}
