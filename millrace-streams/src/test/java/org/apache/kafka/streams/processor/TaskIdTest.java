package org.apache.kafka.streams.processor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.TaskIdFormatException;
import org.junit.jupiter.api.Test;

class TaskIdTest {
    @Test
    void parsesWhatItPrints() {
        assertThat(TaskId.parse("1_20")).isEqualTo(new TaskId(1, 20)).hasToString("1_20");
        assertThat(TaskId.parse("my_app__1_2"))
                .isEqualTo(new TaskId(1, 2, "my_app"))
                .hasToString("my_app__1_2");
        assertThat(TaskId.parse("__1_2")).isEqualTo(new TaskId(1, 2));
    }

    @Test
    void refusesOtherTextAndQuotesIt() {
        for (String text : List.of("", "12", "1_", "_1", "1_2_3", "a_b", "a__b__1_2", "1_99999999999")) {
            assertThatThrownBy(() -> TaskId.parse(text))
                    .isInstanceOf(TaskIdFormatException.class)
                    .hasMessageEndingWith("Not a task id: " + text);
        }
    }

    @Test
    void ordersByNumberNotByText() {
        assertThat(Stream.of("10_0", "2_10", "2_9").map(TaskId::parse).sorted().map(TaskId::toString))
                .containsExactly("2_9", "2_10", "10_0");
    }
}
