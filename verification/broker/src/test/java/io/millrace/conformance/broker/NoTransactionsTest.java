package io.millrace.conformance.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where a cluster offers no transactions, an application runs without them and says once how to get them. */
class NoTransactionsTest {
    @Order(1)
    @RegisterExtension
    final ErrorLog log = new ErrorLog();

    @Order(2)
    @RegisterExtension
    final Scene scene = new Scene();

    @Test
    void anApplicationRunsWithoutTheRightToItsTransactionalIds() {
        Rights.onOwnBrokerOf(scene).deny(AclOperation.ALL, ResourceType.TRANSACTIONAL_ID, scene.id);

        assertCountsAndWarnsOnce(new DefaultKafkaClientSupplier());
    }

    @Test
    void anApplicationRunsOnALoneBrokerThatWantsThreeReplicasOfItsTransactionLog() {
        scene.startOwnBroker(Map.of("transaction.state.log.replication.factor", "3"));

        assertCountsAndWarnsOnce(new DefaultKafkaClientSupplier());
    }

    @Test
    void anApplicationRunsOnAServiceThatDoesNotKnowTransactions() {
        assertCountsAndWarnsOnce(new InterceptedClients(call -> {
            if (call.method().equals("initTransactions")) {
                throw new UnsupportedVersionException("The node does not support INIT_PRODUCER_ID.");
            }
            return call.proceed();
        }));
    }

    @Test
    void tasksMoveBothWaysBetweenInstancesThatDifferInThatRight() throws IOException {
        Rights rights = Rights.onOwnBrokerOf(scene);
        scene.topics(2);
        KafkaStreams first = scene.start(scene.counting(), "denied");
        countUpTo(1);
        first.close();
        rights.deny(AclOperation.ALL, ResourceType.TRANSACTIONAL_ID, scene.id + "-" + scene.processId("denied"));

        KafkaStreams denied = scene.start(scene.counting(), "denied");
        countUpTo(2);
        KafkaStreams allowed = scene.start(scene.counting(), "allowed");
        Scene.awaitTasks(allowed, 2);
        Scene.awaitTasks(denied, 2);
        countUpTo(3);
        allowed.close();
        countUpTo(4);
        scene.start(scene.counting(), "allowed");
        denied.close();
        countUpTo(5);

        assertWarnedOnce();
    }

    private void assertCountsAndWarnsOnce(KafkaClientSupplier clients) {
        scene.settings.put("num.stream.threads", 2);
        scene.topics(2);
        KafkaStreams streams = scene.start(scene.counting(), "a", clients);
        countUpTo(1);
        countUpTo(2);
        streams.close();
        assertWarnedOnce();

        scene.start(scene.counting(), "b", clients);
        countUpTo(3);
    }

    private void countUpTo(int total) {
        scene.sendWords(20, 1);
        scene.awaitDrained();
        scene.awaitTotals(20, total);
    }

    private void assertWarnedOnce() {
        assertThat(log.warningsAbout("transactions"))
                .singleElement()
                .asString()
                .contains("right to write transactional ids", "transaction.state.log.replication.factor");
    }
}
