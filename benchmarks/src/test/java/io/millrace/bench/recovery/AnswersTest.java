package io.millrace.bench.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class AnswersTest {
    @Test
    void exactlyOnceRefusesAWrongCountAndASecondAnswer() {
        var answers = new Answers(10, true);
        answers.add(13, 2);

        assertThatThrownBy(() -> answers.add(13, 2)).hasMessageContaining("twice");
        assertThatThrownBy(() -> answers.add(14, 1)).hasMessageContaining("count of 1, not 2");
        assertThatThrownBy(() -> answers.add(14, 3)).hasMessageContaining("count of 3, not 2");
    }

    @Test
    void atLeastOnceMayRepeatButNotLose() {
        var answers = new Answers(2, false);
        answers.add(0, 1);
        answers.add(0, 2);
        answers.add(2, 3);

        assertThat(answers.coverTheFirst(3)).isFalse();
        answers.add(1, 1);
        assertThat(answers.coverTheFirst(3)).isTrue();
        assertThatThrownBy(() -> answers.add(3, 1)).hasMessageContaining("count of 1, not 2");
    }
}
