package io.millrace.task;

import io.millrace.state.StateChanges;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * All that one commit of a task must make durable, beside the output that is already in its {@link Outbox}.
 *
 * @param offsets the next offset to process, for every input partition whose position is known
 */
public record Seal(Map<TopicPartition, OffsetAndMetadata> offsets, StateChanges changes) {}
