package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The checkpoint stands in for offsets that are lost, but not for those of data that is gone. */
class LostOffsetsTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final Admin admin = Scene.BROKER.admin();

    @BeforeEach
    void createTopics() {
        scene.topics(1);
    }

    @ParameterizedTest
    @EnumSource
    void expiredOffsetsCountNothingTwiceAndRepeatNoFinalResult(Guarantee guarantee) {
        guarantee.applyTo(scene);
        MinuteCounts counts = new MinuteCounts(scene);
        counts.runFirst();

        deleteGroup();

        counts.assertNextRunGoesOn();
    }

    @Test
    void offsetsThatAreCommittedAgainWithoutMetadataKeepTheClocks() {
        MinuteCounts counts = new MinuteCounts(scene);
        counts.runFirst();
        awaitEmptyGroup();

        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(
                Topics.await(admin.listConsumerGroupOffsets(scene.id).partitionsToOffsetAndMetadata()));
        offsets.replaceAll((partition, commit) -> new OffsetAndMetadata(commit.offset()));
        Topics.await(admin.alterConsumerGroupOffsets(scene.id, offsets).all());

        counts.assertNextRunGoesOn();
    }

    @Test
    void anInputThatWasDeletedAndCreatedAgainIsReadFromItsStart() {
        countTenOfEach(scene.counting());

        delete(List.of(scene.in));
        eventually(() -> assertThat(scene.committed(scene.in)).isZero());
        Scene.BROKER.createTopic(scene.in, 1);
        // More than before, so that the old offset exists again.
        scene.sendWords(10, 12);
        scene.start(scene.counting(), "a");

        scene.awaitDrained();
        scene.awaitTotals(10, 22);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResetByHandThatLeavesTheCheckpointsReadsTheInputFromItsStart(boolean repartitioned) {
        countTenOfEach(counting(repartitioned));

        deleteGroup();
        delete(Scene.BROKER.topics().startingWith(scene.id + "-counts-"));
        assertThat(Scene.BROKER.topics().startingWith(scene.id + "-"))
                .contains(scene.id + "-millrace-checkpoint-changelog");
        sendOneOfEach();
        scene.start(counting(repartitioned), "b");

        scene.awaitDrained();
        scene.awaitTotals(10, 11);
    }

    private Topology counting(boolean repartitioned) {
        if (repartitioned) {
            return scene.counting();
        }
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .groupByKey()
                .count(Materialized.as("counts"))
                .toStream()
                .mapValues(count -> count.toString())
                .to(scene.out);
        return builder.build();
    }

    private void countTenOfEach(Topology topology) {
        for (int round = 0; round < 10; round++) {
            sendOneOfEach();
        }
        KafkaStreams streams = scene.start(topology, "a");
        scene.awaitTotals(10, 10);
        streams.close();
    }

    private void sendOneOfEach() {
        Scene.send(scene.in, Scene.totals(10, 1).keySet().toArray(String[]::new));
    }

    private void delete(List<String> topics) {
        Scene.BROKER.topics().delete(topics);
        eventually(
                () -> assertThat(Scene.BROKER.topics().startingWith(scene.id)).doesNotContainAnyElementsOf(topics));
    }

    /** This is what the brokers do to a group that has been empty for too long. */
    private void deleteGroup() {
        awaitEmptyGroup();
        Topics.await(admin.deleteConsumerGroups(List.of(scene.id)).all());
    }

    private void awaitEmptyGroup() {
        eventually(() -> assertThat(scene.members()).isZero());
    }
}
