package io.millrace.task;

/**
 * A key that many of an input partition's recent records have.
 *
 * @param key as text for a person, which may be cut short
 * @param share of the sampled records, from 0 to 1
 */
public record FrequentKey(String topic, int partition, String key, double share) {}
