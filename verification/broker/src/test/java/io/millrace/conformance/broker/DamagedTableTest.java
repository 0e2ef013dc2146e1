package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.broker.Topics;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage to the files of tables, above all of those that may hold more than their topic. */
class DamagedTableTest {
    private static final String WRAPPED = "wrapped";

    @RegisterExtension
    final Scene scene = new Scene();

    @ParameterizedTest
    @CsvSource({"global, CURRENT", "global, .sst", "0_0, CURRENT", "0_0, .sst"})
    void damagedFilesAreRebuiltOnlyWhileTheTopicHasAllRows(String task, String file) throws IOException {
        fill(task);
        Path damaged = scene.files("a").resolve(task + "/.millrace/table.damaged");
        damage(task, file);
        assertRows(task, "a", "b", "c");
        assertThat(damaged).doesNotExist();

        loseFirstRow();
        damage(task, file);
        List<String> tables = tablesIn(scene.files("a").resolve(task));
        for (int start = 0; start < 2; start++) {
            assertThat(refusal(task))
                    .hasStackTraceContaining("store 'table' are damaged")
                    .hasStackTraceContaining(scene.in + "-0 has lost its records before offset 1")
                    .hasStackTraceContaining("delete " + damaged);
            assertThat(tablesIn(damaged)).isNotEmpty().isEqualTo(tables);
        }

        FileTrees.delete(damaged);
        assertRows(task, "b", "c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"global", "0_0"})
    void aChangeOfFormatKeepsRowsThatTheTopicHasLost(String task) {
        fill(task);
        loseFirstRow();
        scene.settings.put("dsl.store.format", "HEADERS");
        assertRows(task, "a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStoreBehindAnotherSupplierIsRebuiltFromItsChangelog(boolean deleted) throws IOException {
        fill(WRAPPED);
        if (deleted) {
            FileTrees.delete(scene.files("a").resolve("0_0/rocksdb/table"));
        } else {
            damage("0_0", "CURRENT");
        }
        assertRows(WRAPPED, "a", "b", "c");
    }

    private void fill(String task) {
        scene.topics(1);
        scene.settings.putAll(Map.of("topology.optimization", "all", "commit.interval.ms", 100));
        Scene.send(scene.in, "a", "b", "c");
        assertRows(task, "a", "b", "c");
    }

    private void loseFirstRow() {
        Topics.await(BROKER.admin()
                .deleteRecords(Map.of(new TopicPartition(scene.in, 0), RecordsToDelete.beforeOffset(1)))
                .all());
    }

    /** Only the start of a table file, so that the damage shows as its rows are read. */
    private void damage(String task, String suffix) throws IOException {
        for (Path file : FileTrees.list(scene.files("a").resolve(task + "/rocksdb"))) {
            if (file.toString().endsWith(suffix)) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[3] ^= 1;
                Files.write(file, bytes);
            }
        }
    }

    private static List<String> tablesIn(Path tree) {
        return FileTrees.list(tree).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.endsWith(".sst"))
                .toList();
    }

    private Throwable refusal(String task) {
        scene.failures.clear();
        KafkaStreams streams = scene.create(table(task), "a");
        Throwable thrown = catchThrowable(streams::start);
        Scene.awaitState(streams, KafkaStreams.State.ERROR);
        return thrown == null ? scene.failures.get(0) : thrown;
    }

    private void assertRows(String task, String... expected) {
        try (KafkaStreams streams = scene.start(table(task), "a")) {
            eventually(() -> {
                List<Object> keys = new ArrayList<>();
                try (var rows = streams.store(
                                StoreQueryParameters.fromNameAndType("table", QueryableStoreTypes.keyValueStore()))
                        .all()) {
                    rows.forEachRemaining(row -> keys.add(row.key));
                }
                assertThat(keys).containsExactly((Object[]) expected);
            });
        }
    }

    private Topology table(String task) {
        StreamsBuilder builder = new StreamsBuilder();
        if (task.equals("global")) {
            builder.globalTable(scene.in, Materialized.as("table"));
        } else if (task.equals(WRAPPED)) {
            builder.<String, String>stream(scene.in)
                    .toTable(Materialized.as(StoresProcess.wrapped(Stores.persistentKeyValueStore("table"))));
        } else {
            builder.table(scene.in, Materialized.as("table"));
        }
        return builder.build(scene.properties("a"));
    }
}
