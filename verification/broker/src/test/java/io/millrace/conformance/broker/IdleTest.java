package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An application that has nothing to do costs the brokers no writes, and is ready when records come again. */
class IdleTest {
    private static final Set<String> WRITES = Set.of(
            "send", "beginTransaction", "sendOffsetsToTransaction", "commitTransaction", "commitSync", "commitAsync");

    /** Several beats of either guarantee, since an idle poll waits for {@code poll.ms}. */
    private static final int QUIET_POLLS = 40;

    @RegisterExtension
    final Scene scene = new Scene();

    @ParameterizedTest
    @EnumSource
    void anIdleApplicationNeitherCommitsNorProduces(Guarantee guarantee) {
        guarantee.applyTo(scene);
        scene.topics(1);
        AtomicInteger writes = new AtomicInteger();
        AtomicInteger pollsSinceWrite = new AtomicInteger();
        MinuteCounts counts = new MinuteCounts(scene);
        scene.start(counts.topology(), "a", new InterceptedClients(call -> {
            if (WRITES.contains(call.method())) {
                writes.incrementAndGet();
                pollsSinceWrite.set(0);
            } else if (call.method().equals("poll")) {
                pollsSinceWrite.incrementAndGet();
            }
            return call.proceed();
        }));
        counts.closeTwoWindows();
        // The last commit may be followed by one for a watermark or a marker.
        eventually(() -> assertThat(pollsSinceWrite).hasValueGreaterThan(QUIET_POLLS / 2));
        int whileBusy = writes.get();

        eventually(() -> assertThat(pollsSinceWrite).hasValueGreaterThan(QUIET_POLLS * 3 / 2));

        assertThat(writes).hasPositiveValue().hasValue(whileBusy);
    }

    @ParameterizedTest
    @EnumSource
    void aThreadWhoseTransactionalIdHasExpiredGoesOnAndRepeatsNothing(Guarantee guarantee) {
        scene.startOwnBroker(Map.of(
                "transactional.id.expiration.ms",
                "1000",
                "transaction.remove.expired.transaction.cleanup.interval.ms",
                "200"));
        guarantee.applyTo(scene);
        scene.settings.put("statestore.cache.max.bytes", 0);
        scene.topics(1);
        scene.start(scene.counting(), "a");
        scene.sendWords(1, 1);
        scene.awaitDrained();

        for (int expiry = 0; expiry < 2; expiry++) {
            eventually(() -> assertThat(Topics.await(
                            scene.broker().admin().listTransactions().all()))
                    .isEmpty());
            scene.sendWords(1, 1);
            scene.awaitDrained();
        }

        scene.awaitTotals(1, 3);
        assertThat(scene.output()).extracting(ConsumerRecord::value).containsExactly("1", "2", "3");
    }
}
