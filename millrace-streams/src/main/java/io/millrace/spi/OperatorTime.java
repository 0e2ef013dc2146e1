package io.millrace.spi;

/**
 * The event time of one operator in one task. A time that is not known yet is negative.
 *
 * @param timeMs the time by which it closes windows
 * @param highestMs the highest timestamp that it has seen
 * @param heldBy the input partition that keeps the first below the second, or nothing
 */
public record OperatorTime(String task, String node, long timeMs, long highestMs, String heldBy) {}
