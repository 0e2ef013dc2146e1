package org.apache.kafka.streams.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class PositionTest {
    @Test
    void keepsTheHighestOffsetOfEachPartition() {
        var position = Position.emptyPosition().withComponent("a", 0, 5).withComponent("a", 0, 3);
        position.merge(Position.fromMap(Map.of("a", Map.of(0, 4L, 1, 2L), "b", Map.of(0, 7L))));
        assertThat(position).isEqualTo(Position.fromMap(Map.of("a", Map.of(0, 5L, 1, 2L), "b", Map.of(0, 7L))));
    }

    @Test
    void boundStaysWhereItWasSet() {
        var position = Position.emptyPosition().withComponent("a", 0, 5);
        var bound = PositionBound.at(position);
        position.withComponent("a", 0, 6);
        assertThat(bound.position().getPartitionPositions("a")).isEqualTo(Map.of(0, 5L));
    }
}
