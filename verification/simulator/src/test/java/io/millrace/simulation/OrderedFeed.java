package io.millrace.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.simulation.cluster.Timeline;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** The input of a {@link Workload}. Time rises from record to record, so none is late. */
final class OrderedFeed implements Feed {
    static final String SENT = "records sent";

    private static final int STORM_MS = 3_000;
    private static final int RECORDS = 30;
    private static final String KEYS = "abcd";

    private final World world;
    private final Timeline time;
    private int sent;
    private long eventTimeMs = Timeline.START_MS - Duration.ofHours(1).toMillis();

    OrderedFeed(World world) {
        this.world = world;
        this.time = world.time;
    }

    @Override
    public int begin() {
        for (int i = 0; i < RECORDS; i++) {
            time.after(
                    time.between(0, STORM_MS),
                    () -> send(
                            time.oneOf(world.sources), KEYS.charAt(time.between(0, KEYS.length() - 1)), time.oneIn(5)));
        }
        return STORM_MS;
    }

    @Override
    public void end(Calm calm) {
        // A row that is wrong only locally shows when its key is next used.
        world.sources.forEach(topic -> KEYS.chars().forEach(key -> send(topic, (char) key, false)));
        calm.await(Optional::empty);
    }

    private void send(String topic, char letter, boolean deletes) {
        world.count(SENT);
        String key = Character.toString(letter);
        String value = deletes ? null : "v" + ++sent;
        eventTimeMs += time.between(1, 300);
        TopicPartition partition = new TopicPartition(topic, Event.partitionOf(key, world.setup.partitions()));
        long offset = world.cluster
                .log(partition)
                .append(new ProducerRecord<>(
                        topic,
                        partition.partition(),
                        eventTimeMs,
                        key.getBytes(UTF_8),
                        deletes ? null : value.getBytes(UTF_8)));
        time.note("input", "%s at %d: %s=%s, time %d", partition, offset, key, value, eventTimeMs);
    }
}
