package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.errors.RetriableException;
import org.junit.jupiter.api.Test;

class FuturesTest {
    @Test
    void theSearchForACauseEndsWhenCausesFormACycle() {
        RuntimeException outer = new IllegalStateException();
        outer.initCause(new IllegalArgumentException(outer));

        assertThat(Futures.causedBy(outer, IllegalArgumentException.class)).isTrue();
        assertThat(Futures.causedBy(outer, RetriableException.class)).isFalse();
    }
}
