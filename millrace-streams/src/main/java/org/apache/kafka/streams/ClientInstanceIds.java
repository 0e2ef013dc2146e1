package org.apache.kafka.streams;

import java.util.Map;
import org.apache.kafka.common.Uuid;

/** The ids under which brokers know the telemetry of an instance's clients. */
public interface ClientInstanceIds {
    Uuid adminInstanceId();

    /** The consumers' ids, by client name. */
    Map<String, Uuid> consumerInstanceIds();

    /** The producers' ids, by client name. */
    Map<String, Uuid> producerInstanceIds();
}
