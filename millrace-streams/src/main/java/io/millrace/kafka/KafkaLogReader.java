package io.millrace.kafka;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads logs through a consumer without a group, which it creates when there is first something to read. */
final class KafkaLogReader implements LogReader {
    private final Map<String, Object> settings;
    private final PollLimit limit;
    private final Function<Consumer<byte[], byte[]>, OpenClients.Entry> register;
    private final Set<TopicPartition> partitions = new HashSet<>();
    private @Nullable Connection connection;

    private record Connection(Consumer<byte[], byte[]> consumer, OpenClients.Entry entry) {}

    KafkaLogReader(
            Map<String, Object> settings,
            PollLimit limit,
            Function<Consumer<byte[], byte[]>, OpenClients.Entry> register) {
        this.settings = settings;
        this.limit = limit;
        this.register = register;
    }

    private Consumer<byte[], byte[]> consumer() {
        if (connection == null) {
            Consumer<byte[], byte[]> consumer = limit.connect(settings);
            connection = new Connection(consumer, register.apply(consumer));
        }
        return connection.consumer();
    }

    @Override
    public void read(TopicPartition partition, long fromOffset) {
        partitions.add(partition);
        consumer().assign(partitions);
        consumer().seek(partition, fromOffset);
    }

    @Override
    public void stop(TopicPartition partition) {
        if (partitions.remove(partition)) {
            consumer().assign(partitions);
        }
    }

    @Override
    public List<Fetched> poll(long timeoutMs) {
        List<Fetched> fetched = limit.poll(timeoutMs);
        return fetched.isEmpty() ? positions() : fetched;
    }

    // Behind an interceptor, this is the only sign that the markers at the end of a log have been passed.
    private List<Fetched> positions() {
        try {
            return partitions.stream()
                    .map(partition -> new Fetched(
                            partition,
                            List.of(),
                            new OffsetAndMetadata(consumer().position(partition, Duration.ZERO))))
                    .toList();
        } catch (TimeoutException whileALeaderChanges) {
            return List.of();
        }
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.entry().remove();
            connection.consumer().close(CloseOptions.timeout(connection.entry().closeTimeout()));
        }
    }
}
