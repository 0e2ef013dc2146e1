package org.apache.kafka.streams.processor;

/** Chooses the topic that a record is written to. The topic must exist. */
@FunctionalInterface
public interface TopicNameExtractor<K, V> {
    String extract(K key, V value, RecordContext recordContext);
}
