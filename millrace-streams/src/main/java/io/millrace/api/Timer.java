package io.millrace.api;

import java.time.Instant;
import org.apache.kafka.streams.processor.PunctuationType;

/**
 * A timer that has fired. It is gone by then, and may be set again.
 *
 * @param time what it was set to
 * @param type the clock that it went by
 * @param timestamp for records that the callback forwards: {@code time} for an event-time timer, and otherwise the task's
 *     event time. Windows further down wait for records with this timestamp.
 * @param <K> the key
 */
public record Timer<K>(K key, String name, Instant time, PunctuationType type, long timestamp) {}
