package io.millrace.node;

/**
 * Work of an operator that no input record carries: a timer that fires, or the answer to a call. Its task does it in
 * small steps, so that any amount may be due at once and commits still fall between.
 */
public interface Job {
    /** Takes the timestamp of each record of the task. What that makes due is done before the record is processed. */
    default void observe(long timestampMs) {}

    /** The wall-clock time from which {@link #step} has work. Cheap. */
    long dueAtMs();

    /** Does one piece of what is due. It makes progress even if it throws, since the application may skip failures. */
    void step();

    /** Whether its task should take no input, although nothing is due. */
    default boolean isFull() {
        return false;
    }

    /** Writes to its stores what it has only on the heap. Precedes each seal, also the one after its operator's close. */
    void save();
}
