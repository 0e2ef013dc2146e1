package io.millrace.runtime.topics;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.ClusterAdmin.TopicSettings;
import io.millrace.kafka.Futures;
import io.millrace.plan.InternalTopic;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Readies the internal topics for records of any date, whoever has created them. Its calls wait for the cluster. */
final class TimestampLimits {
    private static final Logger LOG = LoggerFactory.getLogger(TimestampLimits.class);

    private TimestampLimits() {}

    /** Returns once the brokers show the new limits. An application that may not change them still runs. */
    static void lift(Map<String, InternalTopic> topics, ClusterAdmin admin) {
        Map<String, TopicSettings> settings = Futures.await(admin.settings(topics.keySet()));
        for (String limit : InternalTopic.TIMESTAMP_LIMITS) {
            Map<String, String> wanted = unmet(limit, topics, settings);
            if (wanted.isEmpty()) {
                continue;
            }
            try {
                Futures.await(admin.configure(limit, wanted));
            } catch (RetriableException e) {
                throw e;
            } catch (ApiException e) {
                LOG.warn(
                        "Cannot set {} as follows, so a record with a wrong date can stop the application: {}. Set it yourself, or"
                                + " give the application the right to. Cause: {}",
                        limit,
                        wanted,
                        e.toString());
                continue;
            }
            wanted.forEach((topic, value) -> LOG.info(
                    "Changed {} of topic {} from {} to {}.",
                    limit,
                    topic,
                    settings.getOrDefault(topic, TopicSettings.HIDDEN).values().get(limit),
                    value));
            Visibility.await(() -> unmet(limit, topics, Futures.await(admin.settings(wanted.keySet())))
                    .isEmpty());
        }
    }

    private static Map<String, String> unmet(
            String limit, Map<String, InternalTopic> topics, Map<String, TopicSettings> settings) {
        Map<String, String> unmet = new TreeMap<>();
        topics.forEach((name, topic) -> {
            String wanted = Objects.requireNonNull(topic.config().get(limit)).trim();
            String found =
                    settings.getOrDefault(name, TopicSettings.HIDDEN).values().getOrDefault(limit, wanted);
            if (Long.parseLong(wanted) > Long.parseLong(found)) {
                unmet.put(name, wanted);
            }
        });
        return unmet;
    }
}
