package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CountingTest {
    @RegisterExtension
    final Scene scene = new Scene();

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void totalsAreExactWhileInstancesComeAndGo(String guarantee) {
        scene.settings.putAll(Map.of("processing.guarantee", guarantee, "num.stream.threads", 2));
        scene.topics(4);
        scene.sendWords(100, 50);
        KafkaStreams first = scene.start(scene.counting(), "a");
        scene.awaitTotals(100, 50);

        KafkaStreams second = scene.start(scene.counting(), "b");
        scene.sendWords(100, 50);
        Scene.awaitTasks(first, 4);
        Scene.awaitTasks(second, 4);
        eventually(() -> assertThat(second.metadataForLocalThreads())
                .allSatisfy(thread -> assertThat(thread.activeTasks())
                        .extracting(task -> task.taskId().subtopology())
                        .containsExactlyInAnyOrder(0, 1)));
        scene.awaitTotals(100, 100);

        scene.sendWords(100, 50);
        first.close();
        scene.awaitTotals(100, 150);
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void aTaskTakesItsOpenStoresToAnotherThread() {
        scene.topics(4);
        scene.sendWords(20, 2);
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .groupBy((key, word) -> word)
                .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
                .toStream()
                .mapValues(count -> count.toString())
                .to(scene.out);
        KafkaStreams streams = scene.create(builder.build(), "a");
        Restores restores = Restores.of(streams);
        scene.awaitTotals(20, 2);

        assertThat(streams.addStreamThread())
                .hasValueSatisfying(name -> assertThat(name).endsWith("-StreamThread-2"));
        eventually(() -> assertThat(streams.metadataForLocalThreads())
                .extracting(thread -> thread.activeTasks().size())
                .containsExactly(4, 4));
        scene.sendWords(20, 1);
        scene.awaitTotals(20, 3);
        assertThat(streams.removeStreamThread())
                .hasValueSatisfying(name -> assertThat(name).endsWith("-StreamThread-1"));
        scene.sendWords(20, 1);
        scene.awaitTotals(20, 4);
        assertThat(restores.records).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
    void aTinyMemoryBudgetCommitsEarly(String guarantee) {
        scene.settings.putAll(Map.of("processing.guarantee", guarantee, "millrace.state.heap.bytes", 100_000));
        scene.topics(1);
        scene.sendWords(3_000, 2);
        scene.start(scene.counting(), "a");
        scene.awaitTotals(3_000, 2);
    }

    @Test
    void aFencedThreadRedoesItsTransaction() {
        Guarantee.EXACTLY_ONCE.applyTo(scene);
        scene.topics(1);
        scene.sendWords(10, 10);
        AtomicBoolean fenced = new AtomicBoolean();
        scene.start(scene.counting(), "a", new InterceptedClients(call -> {
            if (call.method().equals("commitTransaction") && !fenced.getAndSet(true)) {
                String id = call.settings().get("transactional.id").toString();
                Topics.await(Scene.BROKER.admin().fenceProducers(List.of(id)).all());
            }
            return call.proceed();
        }));
        scene.awaitDrained();
        scene.awaitTotals(10, 10);
        assertThat(fenced).isTrue();
    }

    @Test
    void aThreadThatIsFencedWhileItProcessesCountsEachRecordOnce() {
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        scene.topics(1);
        AtomicInteger seen = new AtomicInteger();
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .peek((key, word) -> {
                    if (seen.incrementAndGet() == 150) {
                        String id = Thread.currentThread().getName().replace("-StreamThread", "");
                        Topics.await(
                                Scene.BROKER.admin().fenceProducers(List.of(id)).all());
                    }
                })
                .groupBy((key, word) -> word)
                .count()
                .toStream()
                .mapValues(count -> count.toString())
                .to(scene.out);
        scene.sendWords(10, 10);
        scene.start(builder.build(), "a");
        scene.awaitTotals(10, 10);
        scene.sendWords(10, 10);
        scene.awaitTotals(10, 20);
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void aThreadThatWasExpelledCommitsNothing() {
        scene.settings.putAll(Map.of("processing.guarantee", "exactly_once_v2", "max.poll.interval.ms", 1_500));
        scene.topics(1);
        AtomicBoolean stalled = new AtomicBoolean();
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .peek((key, word) -> {
                    if (word.equals("stall") && !stalled.getAndSet(true)) {
                        eventually(() -> assertThat(scene.members()).isZero());
                    }
                })
                .to(scene.out);
        Scene.send(scene.in, "before", "stall", "after");
        scene.start(builder.build(), "a");
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("before", "stall", "after"));
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void aThreadThatWasExpelledWritesNoChangelog() {
        scene.settings.putAll(Map.of("max.poll.interval.ms", 1_500, "commit.interval.ms", 1_000));
        scene.topics(1);
        AtomicBoolean stalled = new AtomicBoolean();
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .mapValues(word -> {
                    if (stalled.getAndSet(true)) {
                        return "from the owner";
                    }
                    eventually(() -> assertThat(scene.members()).isZero());
                    return "from the zombie";
                })
                .toTable(Materialized.as("table"));
        Scene.send(scene.in, "a");
        scene.start(builder.build(), "a");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(1));
        assertThat(Scene.values(scene.id + "-table-changelog")).containsOnly("from the owner");
    }

    @Test
    void processedRepartitionRecordsArePurged() {
        scene.settings.put("repartition.purge.interval.ms", 100);
        scene.topics(1);
        scene.sendWords(5, 4);
        scene.start(scene.counting(), "a");
        scene.awaitTotals(5, 4);
        eventually(
                () -> assertThat(Scene.read(scene.id + "-counts-repartition")).isEmpty());
        assertThat(Scene.read(scene.in)).hasSize(20);
    }

    @Test
    void aChosenIntervalIsObeyedAndCloseCommits() {
        scene.settings.put("commit.interval.ms", 3_600_000);
        scene.topics(1);
        Scene.send(scene.in, "a", "b");
        KafkaStreams streams = scene.start(scene.copy(), "a");
        eventually(() -> assertThat(Scene.values(scene.out)).hasSize(2));
        assertThat(scene.committed(scene.in)).isZero();
        streams.close();
        assertThat(scene.committed(scene.in)).isEqualTo(2);
    }

    @Test
    void anIdleApplicationCommitsNothing() {
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        scene.topics(1);
        KafkaStreams streams = scene.start(scene.counting(), "a");
        Scene.awaitState(streams, State.RUNNING);
        streams.close();
        assertThat(Topics.await(
                        Scene.BROKER.admin().listConsumerGroupOffsets(scene.id).partitionsToOffsetAndMetadata()))
                .isEmpty();
    }
}
