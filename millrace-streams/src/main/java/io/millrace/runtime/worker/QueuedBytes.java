package io.millrace.runtime.worker;

import java.util.ArrayDeque;
import java.util.Deque;

/** The size of one input queue. It follows whole polls, so that taking a record from the queue costs nothing. */
final class QueuedBytes {
    private record Poll(int records, long bytes) {}

    private final Deque<Poll> polls = new ArrayDeque<>();
    private long records;
    private long bytes;

    void add(int count, long size) {
        if (count > 0) {
            polls.add(new Poll(count, size));
            records += count;
            bytes += size;
        }
    }

    /** The size of the polls from which the last so many records came. */
    long ofLast(int left) {
        while (!polls.isEmpty() && records - polls.getFirst().records() >= left) {
            Poll done = polls.removeFirst();
            records -= done.records();
            bytes -= done.bytes();
        }
        return bytes;
    }
}
