package io.millrace.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class QueuedBytesTest {
    @Test
    void aPollCountsUntilItsLastRecordHasLeft() {
        QueuedBytes queue = new QueuedBytes();
        queue.add(3, 300);
        queue.add(0, 0);
        queue.add(2, 50);
        assertThat(queue.ofLast(5)).isEqualTo(350);
        assertThat(queue.ofLast(3)).isEqualTo(350);
        assertThat(queue.ofLast(2)).isEqualTo(50);
        assertThat(queue.ofLast(0)).isZero();
        queue.add(1, 7);
        assertThat(queue.ofLast(1)).isEqualTo(7);
    }
}
