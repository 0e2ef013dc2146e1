package io.millrace.runtime.topics;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.plan.Plan;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes what one thread's tasks have committed of the repartition topics. It waits for no answer. */
public final class RepartitionPurge {
    private static final Logger LOG = LoggerFactory.getLogger(RepartitionPurge.class);

    private final Plan plan;
    private final ClusterAdmin admin;
    private final long intervalMs;
    private final Map<TopicPartition, Long> purgeable = new HashMap<>();
    private long purgedAtMs;

    public RepartitionPurge(Plan plan, ClusterAdmin admin, long intervalMs, long nowMs) {
        this.plan = plan;
        this.admin = admin;
        this.intervalMs = intervalMs;
        this.purgedAtMs = nowMs;
    }

    public void committed(Map<TopicPartition, Long> offsets) {
        offsets.forEach((input, offset) -> {
            if (plan.repartitionTopics().containsKey(input.topic())) {
                purgeable.put(input, offset);
            }
        });
    }

    public void runIfDue(long nowMs) {
        if (purgeable.isEmpty() || nowMs - purgedAtMs < intervalMs) {
            return;
        }
        purgedAtMs = nowMs;
        Map<TopicPartition, Long> offsets = Map.copyOf(purgeable);
        purgeable.clear();
        var unused = admin.purge(offsets).whenComplete((done, failure) -> {
            if (failure != null) {
                LOG.warn(
                        "Processed records of {} were not deleted, and will be after a later commit. Cause: {}",
                        offsets.keySet(),
                        failure.toString());
            }
        });
    }
}
