package io.millrace.spi;

import io.millrace.group.Endpoints;
import io.millrace.plan.Plan;
import io.millrace.task.Whereabouts;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.streams.KafkaStreams.State;

/** What a console may ask of the instance that it serves. Safe for any thread. */
public interface InstanceView {
    String clientId();

    State state();

    Plan plan();

    /** Asks nothing of the processing threads. */
    Snapshot snapshot();

    /** Asks each running task, which then samples its keys for some seconds. One that is slow to answer is quoted from before. */
    Inspection inspect();

    List<Thread> processingThreads();

    /** Of the processing threads that are in a node at this moment. Cheap enough to call many times a second. */
    List<Whereabouts> whereabouts();

    Replicas replicas();

    /** The tasks at each console of the group, this instance's too, by the latest assignment. */
    Map<String, Endpoints.Hosted> consoles();

    /** Whether it runs all its tasks, and the group waits for none of its warm-ups. */
    boolean isSettled();

    Map<MetricName, Metric> metrics();
}
