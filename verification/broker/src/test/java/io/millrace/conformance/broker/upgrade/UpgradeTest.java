package io.millrace.conformance.broker.upgrade;

import static io.millrace.conformance.broker.upgrade.Clients.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Goes on from what the release 3518de2 has left. The broker starts from that run's own data, so topic ids, offsets,
 * their metadata and open transactions are those that the state directory belongs to.
 */
class UpgradeTest {
    @TempDir
    static Path directory;

    private static LocalBroker broker;

    private final List<Throwable> failures = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void load() throws IOException {
        try (InputStream archive = UpgradeTest.class.getResourceAsStream("/releases/3518de2.zip.gz")) {
            Archive.unpack(archive, directory);
        }
        broker = LocalBroker.startFrom(directory.resolve(Archive.BROKER), Archive.BROKER_SETTINGS);
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @ParameterizedTest
    @EnumSource
    void totalsPendingResultsClocksAndFilesComeAlong(Ending ending) {
        var restores = new Restores();
        try (var clients = new Clients(broker.bootstrapServers(), ending)) {
            assertThat(clients.results()).as("what the release has emitted").isEqualTo(Story.afterSecond());
            assertThat(retentionMs(ending)).isEqualTo(-1);
            Properties settings =
                    Application.settings(ending, broker.bootstrapServers(), directory.resolve(Archive.STATE));
            settings.put("repartition.purge.interval.ms", 100);
            try (var streams = new KafkaStreams(Application.topology(ending, () -> {}), settings)) {
                streams.setGlobalStateRestoreListener(restores);
                streams.setUncaughtExceptionHandler(failure -> {
                    failures.add(failure);
                    return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
                });
                streams.start();

                // Nothing since the upgrade has moved time, so only the release's clocks can make these late.
                clients.send(Story.late());
                await(() -> assertThat(clients.read(Application.LATE))
                        .as("each key's event, at both windowed counts")
                        .filteredOn(record -> header(record, "timestamp").equals("3000"))
                        .hasSize(2 * Story.KEYS));
                assertThat(retentionMs(ending))
                        .as("a bound that keeps the open windows of 1970")
                        .isGreaterThan(System.currentTimeMillis());

                clients.send(Story.further());
                await(() -> assertThat(clients.results().get("joined/k0")).contains("q21:yes"));
                clients.send(Story.closing());
                await(() -> assertThat(clients.results()).isEqualTo(Story.atTheEnd()));
            }
            assertThat(failures).isEmpty();
            assertThat(clients.results()).as("after the close").isEqualTo(Story.atTheEnd());
            if (ending == Ending.CLOSED) {
                catchUp(ending, clients, settings);
            }
        }

        // The buffer of suppress is the one store that need not have files.
        restores.firstOffsets.keySet().removeIf(changelog -> changelog.topic().contains("finals"));
        assertThat(restores.firstOffsets)
                .as("restores that ignored the release's files")
                .doesNotContainValue(0L);
        if (ending.killed) {
            assertThat(restores.firstOffsets)
                    .as("restores of what the files lacked")
                    .containsKey(new TopicPartition(ending.applicationId() + "-counts-changelog", 0));
        }
    }

    private void catchUp(Ending ending, Clients clients, Properties settings) {
        try (var streams = new KafkaStreams(Application.topology(ending, () -> {}), settings)) {
            streams.start();
            int second = Math.toIntExact(System.currentTimeMillis() / 1_000);
            clients.send(List.of(new Story.Input(Application.EVENTS, 0, second, "k0", "g")));
            await(() -> assertThat(retentionMs(ending)).isEqualTo(86_410_000));
        }
    }

    private static long retentionMs(Ending ending) {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, ending.applicationId() + "-windows-changelog");
        return Long.parseLong(Topics.await(
                        broker.admin().describeConfigs(List.of(topic)).values().get(topic))
                .get("retention.ms")
                .value());
    }

    private void await(ThrowingRunnable assertion) {
        eventually(() -> {
            if (failures.isEmpty()) {
                assertion.run();
            }
        });
        assertThat(failures).isEmpty();
    }

    private static String header(ConsumerRecord<String, String> late, String name) {
        return new String(late.headers().lastHeader("millrace.late.v1." + name).value(), UTF_8);
    }

    /** The offset from which each changelog was first read, if it had anything to read. */
    private static final class Restores implements StateRestoreListener {
        final Map<TopicPartition, Long> firstOffsets = new ConcurrentHashMap<>();

        @Override
        public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {
            if (from < to) {
                firstOffsets.merge(changelog, from, Math::min);
            }
        }

        @Override
        public void onBatchRestored(TopicPartition changelog, String store, long offset, long records) {}

        @Override
        public void onRestoreEnd(TopicPartition changelog, String store, long records) {}
    }
}
