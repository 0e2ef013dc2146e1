package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.management.ObjectName;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsMetadata;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.ForeachAction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifeCycleTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final List<State> states = new CopyOnWriteArrayList<>();

    private Topology copyAfter(ForeachAction<String, String> action) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in).peek(action).to(scene.out);
        return builder.build();
    }

    private Topology failingOnce() {
        AtomicBoolean failed = new AtomicBoolean();
        return copyAfter((key, value) -> {
            if (!failed.getAndSet(true)) {
                throw new IllegalStateException("once");
            }
        });
    }

    @Test
    void anInstanceRunsClosesAndLeavesNothingBehind() throws Exception {
        scene.settings.put("client.id", scene.id + "-client");
        scene.topics(1);
        KafkaStreams streams = scene.create(scene.counting(), "a");
        streams.setStateListener((next, last) -> states.add(next));
        streams.start();
        Scene.awaitState(streams, State.RUNNING);
        assertThat(streams.metrics().keySet())
                .extracting(MetricName::group)
                .contains("consumer-metrics", "producer-metrics", "admin-client-metrics");
        assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("kafka.streams:*"), null))
                .isNotEmpty();
        assertThatThrownBy(streams::start).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(streams::cleanUp).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> streams.setStateListener(null)).isInstanceOf(IllegalStateException.class);

        streams.close();
        assertThat(states).containsExactly(State.REBALANCING, State.RUNNING, State.PENDING_SHUTDOWN, State.NOT_RUNNING);
        assertThat(scene.members()).isZero();
        assertThat(streams.addStreamThread()).isEmpty();
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains(scene.id + "-client")));
    }

    @Test
    void anInstanceThatNeverStartedCanBeClosed() {
        KafkaStreams streams = scene.create(scene.counting(), "a");
        streams.setStateListener((next, last) -> states.add(next));
        streams.close();
        assertThat(states).containsExactly(State.PENDING_SHUTDOWN, State.NOT_RUNNING);
    }

    @Test
    void aStaticMemberStaysUnlessToldToLeave() {
        scene.settings.put("group.instance.id", "static");
        scene.settings.put("application.server", "first:1");
        scene.topics(1);
        try (KafkaStreams first = scene.start(scene.copy(), "a")) {
            Scene.awaitState(first, State.RUNNING);
        }
        assertThat(scene.members()).isEqualTo(1);

        scene.settings.put("application.server", "second:2");
        KafkaStreams second = scene.start(scene.copy(), "a");
        Scene.awaitState(second, State.RUNNING);
        assertThat(second.metadataForAllStreamsClients())
                .extracting(StreamsMetadata::host)
                .containsExactly("second");
        assertThat(second.close(
                        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)))
                .isTrue();
        assertThat(scene.members()).isZero();
    }

    @Test
    void aListenerMayClose() {
        scene.topics(1);
        KafkaStreams streams = scene.create(scene.copy(), "a");
        streams.setStateListener((next, last) -> {
            states.add(next);
            if (next != State.REBALANCING) {
                streams.close();
            }
        });
        streams.start();
        eventually(() -> assertThat(states)
                .containsExactly(State.REBALANCING, State.RUNNING, State.PENDING_SHUTDOWN, State.NOT_RUNNING));
    }

    @Test
    void aHandlerMayClose() {
        scene.topics(1);
        Scene.send(scene.in, "a");
        KafkaStreams streams = scene.create(failingOnce(), "a");
        streams.setUncaughtExceptionHandler(failure -> {
            streams.close();
            return StreamThreadExceptionResponse.REPLACE_THREAD;
        });
        streams.start();
        Scene.awaitState(streams, State.NOT_RUNNING);
        assertThat(streams.metadataForLocalThreads()).isEmpty();
    }

    @Test
    void closeCommitsWhatIsProcessedAndLeavesTheRest() {
        scene.topics(1);
        scene.sendWords(10, 100);
        AtomicReference<KafkaStreams> streams = new AtomicReference<>();
        streams.set(scene.create(copyAfter((key, value) -> streams.get().close()), "a"));
        streams.get().start();
        Scene.awaitState(streams.get(), State.NOT_RUNNING);
        assertThat(scene.committed(scene.in))
                .isEqualTo(1)
                .isEqualTo(Scene.read(scene.out).size());
    }

    @Test
    void aFailureStopsTheInstance() {
        scene.topics(1);
        Scene.send(scene.in, "a");
        KafkaStreams streams = scene.create(failingOnce(), "a");
        streams.setStateListener((next, last) -> states.add(next));
        streams.start();
        eventually(() -> assertThat(states).endsWith(State.PENDING_ERROR, State.ERROR));
        assertThat(scene.failures)
                .singleElement()
                .satisfies(failure ->
                        assertThat(failure).isInstanceOf(StreamsException.class).hasRootCauseMessage("once"));
        assertThat(scene.committed(scene.in)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    @SuppressWarnings("deprecation")
    void theHandlerOfKafkaStreams3LetsTheOtherThreadsGoOn(int threads) {
        scene.settings.put("num.stream.threads", threads);
        scene.topics(1);
        Scene.send(scene.in, "a", "b");
        try (var streams = new KafkaStreams(failingOnce(), scene.properties("a"))) {
            streams.setUncaughtExceptionHandler((thread, failure) -> scene.failures.add(failure));
            streams.start();
            if (threads == 1) {
                Scene.awaitState(streams, State.ERROR);
            } else {
                eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("a", "b"));
                Scene.awaitState(streams, State.RUNNING);
                eventually(() -> assertThat(streams.metadataForLocalThreads()).hasSize(1));
            }
            assertThat(scene.failures)
                    .singleElement()
                    .satisfies(failure -> assertThat(failure).hasRootCauseMessage("once"));
        }
    }

    @Test
    void aReplacedThreadGoesOnFromTheLastCommit() {
        scene.topics(1);
        Scene.send(scene.in, "a", "b");
        KafkaStreams streams = scene.create(failingOnce(), "a");
        scene.respond(streams, StreamThreadExceptionResponse.REPLACE_THREAD);
        streams.start();
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("a", "b"));
        Scene.awaitState(streams, State.RUNNING);
        assertThat(streams.metadataForLocalThreads()).hasSize(1);
        assertThat(scene.failures).hasSize(1);
    }

    @Test
    void aReplacedThreadKeepsItsNumberAlthoughALowerOneIsFree() {
        scene.settings.put("num.stream.threads", 2);
        scene.topics(1);
        KafkaStreams streams = scene.create(failingOnce(), "a");
        scene.respond(streams, StreamThreadExceptionResponse.REPLACE_THREAD);
        streams.start();
        Scene.awaitState(streams, State.RUNNING);
        assertThat(streams.removeStreamThread().orElseThrow()).endsWith("StreamThread-1");
        Scene.send(scene.in, "a");
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("a"));
        assertThat(scene.failures).hasSize(1);
        assertThat(streams.metadataForLocalThreads())
                .singleElement()
                .satisfies(thread -> assertThat(thread.threadName()).endsWith("StreamThread-2"));
    }

    @Test
    void oneInstanceCanStopAllOthers() {
        scene.topics(2);
        KafkaStreams healthy = scene.start(scene.copy(), "a");
        KafkaStreams failing = scene.create(failingOnce(), "b");
        scene.respond(failing, StreamThreadExceptionResponse.SHUTDOWN_APPLICATION);
        failing.start();
        Scene.awaitTasks(failing, 1);
        Scene.awaitTasks(healthy, 1);
        scene.sendWords(10, 2);
        Scene.awaitState(failing, State.ERROR);
        Scene.awaitState(healthy, State.ERROR);
        assertThat(scene.failures).hasSize(1);
    }

    @Test
    void aPausedInstanceFetchesButDoesNotProcess() {
        scene.topics(1);
        Scene.send(scene.in, "a");
        KafkaStreams streams = scene.create(scene.copy(), "a");
        streams.pause();
        streams.start();
        eventually(() -> assertThat(streams.metrics().values())
                .anyMatch(metric -> metric.metricName().name().equals("records-consumed-total")
                        && metric.metricValue().equals(1.0)));
        assertThat(Scene.values(scene.out)).isEmpty();
        streams.resume();
        eventually(() -> assertThat(Scene.values(scene.out)).containsExactly("a"));
    }

    @Test
    void wallClockPunctuationIsCommittedWithoutInput() {
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        scene.topics(1);
        scene.start(Ticker.between(scene.in, scene.out), "a");
        eventually(() -> assertThat(Scene.values(scene.out)).contains("tick"));
    }
}
