package io.millrace.console.ops;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.streams.KafkaStreams.State;
import org.junit.jupiter.api.Test;

class HealthTest {
    private State state = State.CREATED;
    private boolean settled;
    private final Health health = new Health(() -> state, () -> settled);

    private String liveAndReadyIn(State next, boolean isSettled) {
        state = next;
        settled = isSettled;
        return health.live().status() + " " + health.ready().status();
    }

    @Test
    void anInstanceIsReadyFromItsFirstFullRestoreUntilItStops() {
        assertThat(liveAndReadyIn(State.REBALANCING, false)).isEqualTo("200 503");
        assertThat(liveAndReadyIn(State.RUNNING, false)).as("warming up").isEqualTo("200 503");
        assertThat(liveAndReadyIn(State.RUNNING, true)).isEqualTo("200 200");
        assertThat(liveAndReadyIn(State.REBALANCING, false)).isEqualTo("200 200");
        assertThat(liveAndReadyIn(State.PENDING_SHUTDOWN, false)).isEqualTo("200 503");
        assertThat(liveAndReadyIn(State.PENDING_ERROR, false)).isEqualTo("503 503");
    }
}
