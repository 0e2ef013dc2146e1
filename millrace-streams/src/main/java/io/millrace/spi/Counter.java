package io.millrace.spi;

/**
 * The records that one node of a task has read, received, written or dropped since the task came to this instance.
 *
 * @param node the name of a node, or of a store that refused records
 * @param detail the topic, the reason for a drop, or nothing
 */
public record Counter(String task, Kind kind, String node, String detail, long records) {
    public enum Kind {
        READ,
        /** Given to a node by its parents. */
        RECEIVED,
        WRITTEN,
        DROPPED
    }
}
