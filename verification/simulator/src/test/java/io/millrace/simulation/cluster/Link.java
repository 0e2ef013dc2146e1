package io.millrace.simulation.cluster;

import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** What lies between one process and the cluster. All that can go wrong with a call is decided here. */
public interface Link {
    Link SOUND = new Link() {};

    /** What becomes of a request. The caller cannot tell the two losses apart. */
    enum Fate {
        ANSWERED,
        REQUEST_LOST,
        REPLY_LOST
    }

    /** Passed as a client call begins or ends. It may let time go by, or never return. */
    default void pass(String call) {}

    default Fate fateOf(String request) {
        return Fate.ANSWERED;
    }

    /** Whether a fetch of the group's consumer leaves this partition out. */
    default boolean delays(TopicPartition partition) {
        return false;
    }

    /** Whether the clients' background threads run, which send records and heartbeats. */
    default boolean isRunning() {
        return true;
    }

    /** For a call that is made under a lock. It takes no time, since other events would not wait for that lock. */
    default void passAtOnce() {}

    /** For how long the process has been frozen, or 0. */
    default long frozenForMs() {
        return 0;
    }

    /** How long the brokers keep a batch of this many records waiting. */
    default long throttleMs(int records) {
        return 0;
    }

    /** How long a question hangs that any broker could answer, because one that hosts nothing of the application was asked. */
    default long hangMs() {
        return 0;
    }

    /** Told that the calling thread waits for such a question. */
    default void awaitsBystander() {}

    /** Runs the work of the group's leader. */
    default <T> T lead(Supplier<T> assignment) {
        return assignment.get();
    }

    /** Makes a request, and throws {@link TimeoutException} if it or its reply is lost. */
    default void request(String name, Runnable atBroker) {
        pass(name);
        Fate fate = fateOf(name);
        if (fate != Fate.REQUEST_LOST) {
            atBroker.run();
        }
        pass("the reply to " + name);
        if (fate != Fate.ANSWERED) {
            throw new TimeoutException("No answer to " + name);
        }
    }
}
