package io.millrace.node;

/** What one node does in one task. */
@FunctionalInterface
public interface Operator<K, V> extends Receiver<K, V> {
    /** Called once, when the task stops. */
    default void close() {}
}
