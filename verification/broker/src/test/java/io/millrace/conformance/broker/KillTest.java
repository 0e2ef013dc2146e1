package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KillTest {
    private static final int WORDS = 200;

    @Order(1)
    @RegisterExtension
    final Scene scene = new Scene();

    @Order(2)
    @RegisterExtension
    final Processes processes = new Processes(scene);

    private int rounds;

    @Test
    void totalsAreExactAfterAProcessIsKilledInATransactionAndRestarted() throws Exception {
        // Without a cache every count is emitted, so a lost or doubled record shows. The transaction and the session
        // would outlast the test if the restart did not end them.
        scene.settings.putAll(Map.of(
                "processing.guarantee", "exactly_once_v2",
                "statestore.cache.max.bytes", 0,
                "commit.interval.ms", 1_000,
                "producer.transaction.timeout.ms", 600_000,
                "session.timeout.ms", 600_000));
        scene.topics(4);
        launch("a");
        Process victim = launch("b");
        eventually(() -> assertThat(Files.exists(scene.files("b").resolve("millrace/process")))
                .isTrue());
        String transaction = scene.id + "-" + scene.processId("b") + "-1";

        eventually(() -> assertThat(scene.members()).isEqualTo(2));
        feed();
        scene.awaitTotals(WORDS, rounds);
        eventually(() -> {
            feed();
            assertThat(Topics.await(Scene.BROKER.admin().listTransactions().all()))
                    .anyMatch(open ->
                            open.transactionalId().equals(transaction) && open.state() == TransactionState.ONGOING);
        });
        assertThat(victim.destroyForcibly().waitFor()).isEqualTo(128 + 9);
        feed();
        launch("b");
        feed();

        scene.awaitTotals(WORDS, rounds);
        List<String> everyCount =
                IntStream.rangeClosed(1, rounds).mapToObj(Integer::toString).toList();
        assertThat(Scene.read(scene.out).stream()
                        .collect(Collectors.groupingBy(
                                ConsumerRecord::key, Collectors.mapping(ConsumerRecord::value, Collectors.toList()))))
                .allSatisfy((word, counts) -> assertThat(counts).isEqualTo(everyCount));
    }

    @Test
    void byDefaultCountsBehindOneAndTwoRepartitionsAreExactAfterKills() throws Exception {
        // Without a cache, results flow between commits too, so each kill finds work that is half done.
        scene.settings.put("statestore.cache.max.bytes", 0);
        scene.topics(2);
        for (int kill = 0; kill < 2; kill++) {
            long before = scene.committed(scene.in);
            Process victim = processes.launch(TwoHopProcess.class, scene.in, "a", 256);
            eventually(() -> {
                feed();
                assertThat(scene.committed(scene.in)).isGreaterThan(before);
            });
            long emitted = emitted();
            eventually(() -> {
                feed();
                assertThat(emitted()).isGreaterThan(emitted);
            });
            assertThat(victim.destroyForcibly().waitFor()).isEqualTo(128 + 9);
        }

        scene.start(TwoHopProcess.countsAndTheirSum(scene.in, scene.out), "a");
        scene.awaitDrained();

        Map<String, String> exact = new HashMap<>(Scene.totals(WORDS, rounds));
        exact.put(TwoHopProcess.SUM, Integer.toString(WORDS * rounds));
        eventually(() -> assertThat(scene.latest()).isEqualTo(exact));
    }

    @Test
    void storesInMemoryNeedNoStateDirectoryToRestartAtOnce() throws Exception {
        // The transaction and the session would outlast the test if the restart did not end them.
        scene.settings.putAll(Map.of(
                "dsl.store.suppliers.class", InMemoryDslStoreSuppliers.class.getName(),
                "producer.transaction.timeout.ms", 600_000,
                "session.timeout.ms", 600_000));
        scene.topics(1);
        Process victim = launch("a");
        feed();
        scene.awaitTotals(WORDS, rounds);
        feed();
        assertThat(victim.destroyForcibly().waitFor()).isEqualTo(128 + 9);

        launch("a");
        feed();
        scene.awaitTotals(WORDS, rounds);
        assertThat(scene.files("a")).doesNotExist();
    }

    private long emitted() {
        return Scene.BROKER.topics().endOffsets(List.of(scene.out)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private void feed() {
        scene.sendWords(WORDS, 2);
        rounds += 2;
    }

    private Process launch(String disk) throws IOException {
        return processes.launch(CountingProcess.class, scene.in, disk, 256);
    }
}
