/**
 * Builds, configures and runs an application. Start at {@link org.apache.kafka.streams.StreamsBuilder} and
 * {@link org.apache.kafka.streams.KafkaStreams}.
 */
package org.apache.kafka.streams;
