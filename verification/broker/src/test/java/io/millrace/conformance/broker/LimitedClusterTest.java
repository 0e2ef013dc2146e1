package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** An application does without what an old, hosted or locked-down cluster lacks. */
class LimitedClusterTest {
    @RegisterExtension
    final Scene scene = new Scene();

    @ParameterizedTest
    @EnumSource(names = {"CREATE", "ALL"})
    void clocksSurviveARestartWithoutTheRightToACheckpointTopic(AclOperation denied) {
        Rights rights = Rights.onOwnBrokerOf(scene);
        scene.topics(1);
        List<String> byHand = MinuteCounts.INTERNAL_TOPICS.stream()
                .map(name -> scene.id + "-" + name)
                .toList();
        byHand.forEach(topic -> scene.broker().createTopic(topic, 1));
        rights.deny(AclOperation.CREATE, ResourceType.CLUSTER, "kafka-cluster");
        rights.deny(denied, ResourceType.TOPIC, scene.id + "-millrace-");
        MinuteCounts counts = new MinuteCounts(scene);

        counts.runFirst();

        counts.assertNextRunGoesOn();
        assertThat(scene.broker().topics().startingWith(scene.id + "-")).containsExactlyInAnyOrderElementsOf(byHand);
    }

    @Test
    void aRefusedCheckpointCountsNothingTwiceEvenWithoutTransactions() {
        Rights rights = Rights.onOwnBrokerOf(scene);
        scene.topics(2);
        rights.deny(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, scene.id);
        rights.deny(AclOperation.WRITE, ResourceType.TOPIC, scene.id + "-millrace-checkpoint");
        scene.sendWords(10, 3);

        scene.start(scene.counting(), "a");

        scene.awaitDrained();
        scene.awaitTotals(10, 3);
        assertThat(scene.failures).isEmpty();
    }

    /** A lone broker that wants three replicas of its transaction log offers no transactions. */
    @ParameterizedTest
    @CsvSource({"DEFAULT, 1", "EXACTLY_ONCE, 1", "DEFAULT, 3"})
    void commitsGoOnWhereOffsetsTakeHardlyAnyMetadata(Guarantee guarantee, String transactionLogReplicas) {
        scene.startOwnBroker(Map.of(
                "offset.metadata.max.bytes", "20", "transaction.state.log.replication.factor", transactionLogReplicas));
        guarantee.applyTo(scene);
        scene.topics(1);
        MinuteCounts counts = new MinuteCounts(scene);

        counts.runFirst();

        counts.assertNextRunGoesOn();
    }

    @Test
    void anApplicationRunsWhereStaticMembersAreRefused() {
        scene.topics(1);
        scene.sendWords(10, 10);
        AtomicInteger refusals = new AtomicInteger();

        scene.start(scene.counting(), "a", new InterceptedClients(call -> {
            if (call.method().equals("poll") && call.settings().get("group.instance.id") != null) {
                refusals.incrementAndGet();
                throw new UnsupportedVersionException("The broker does not support group.instance.id.");
            }
            return call.proceed();
        }));

        scene.awaitDrained();
        scene.awaitTotals(10, 10);
        assertThat(refusals).hasPositiveValue();
    }

    @Test
    void withoutTopicIdsTwoStoresRecoverFromAFailureAndOnANewDisk() {
        scene.topics(1);
        KafkaClientSupplier withoutIds =
                InterceptedClients.describing(answer -> answer.thenApply(topic -> new TopicDescription(
                        topic.name(),
                        topic.isInternal(),
                        topic.partitions(),
                        topic.authorizedOperations(),
                        Uuid.ZERO_UUID)));
        AtomicBoolean failNext = new AtomicBoolean(true);
        int sent = 0;
        for (String disk : List.of("a", "b")) {
            KafkaStreams streams =
                    scene.adopt(new KafkaStreams(twoStores(failNext), scene.properties(disk), withoutIds));
            scene.respond(streams, StreamThreadExceptionResponse.REPLACE_THREAD);
            streams.start();
            for (int round = 0; round < 2; round++) {
                Scene.send(scene.in, "w0", "w1");
                int total = ++sent;
                eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(2L * total));
                String expected = Integer.toString(total);
                eventually(() -> assertThat(scene.latest())
                        .isEqualTo(Map.of(
                                "w0", expected, "w1", expected, "length of w0", expected, "length of w1", expected)));
            }
            streams.close();
        }

        assertThat(scene.failures)
                .singleElement()
                .satisfies(failure -> assertThat(failure).hasRootCauseMessage("A passing failure."));
    }

    /** It fails as a cache is emptied, when one store may be further than the other. */
    private Topology twoStores(AtomicBoolean failNext) {
        StreamsBuilder builder = new StreamsBuilder();
        KGroupedStream<String, String> words =
                builder.<String, String>stream(scene.in).groupByKey();
        words.count(Materialized.as("counts"))
                .toStream()
                .mapValues(count -> {
                    if (failNext.getAndSet(false)) {
                        throw new IllegalStateException("A passing failure.");
                    }
                    return count.toString();
                })
                .to(scene.out);
        words.aggregate(() -> "", (word, value, tally) -> tally + "|", Materialized.as("tallies"))
                .toStream()
                .map((word, tally) -> KeyValue.pair("length of " + word, Integer.toString(tally.length())))
                .to(scene.out);
        return builder.build();
    }
}
