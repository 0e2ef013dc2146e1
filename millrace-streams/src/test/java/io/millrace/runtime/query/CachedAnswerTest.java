package io.millrace.runtime.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CachedAnswerTest {
    private final List<CompletableFuture<String>> questions = new ArrayList<>();
    private long now;
    private final CachedAnswer<String> recent = new CachedAnswer<>(100, () -> now, () -> {
        questions.add(new CompletableFuture<>());
        return questions.get(questions.size() - 1);
    });

    private CompletableFuture<String> at(long time) {
        now = time;
        return recent.get();
    }

    @Test
    void anAnswerServesForOneLifeFromItsQuestionAndIsRenewedAhead() {
        assertThat(at(0)).isNotDone();
        now = 40;
        questions.get(0).complete("first");

        assertThat(at(49)).isCompletedWithValue("first");
        assertThat(questions).hasSize(1);
        assertThat(at(60)).isCompletedWithValue("first");
        assertThat(at(100)).isSameAs(questions.get(1)).isNotDone();
    }

    @Test
    void anAnswerThatTookLongerThanItsLifeServesNoLaterReader() {
        assertThat(at(0)).isNotDone();
        now = 150;
        questions.get(0).complete("late");

        assertThat(at(150)).isNotDone();
    }
}
